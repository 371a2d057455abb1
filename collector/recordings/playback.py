"""Serves stored audio and video. The caller must first check who is asking."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from collector.core.refusals import Conflict
from collector.core.storage import files, store
from collector.recordings.models import Origin, Recording

ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")
PRIVATE = {"Cache-Control": "private, no-store"}


def working_copy_response(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    """Serve the working copy, which every browser plays and which has no tags."""
    return file_response(request, recording.working_name, "audio/wav")


def video_response(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    """Serve an imported original that has video.

    A contributor's original is never served this way, since it keeps its tags.
    """
    if not has_video(recording):
        raise Conflict("no_video", "This recording has no video.")
    is_mp4 = b"".join(files.chunks(recording.original_name, 4, 8)) == b"ftyp"
    return file_response(request, recording.original_name, "video/mp4" if is_mp4 else "video/webm")


def has_video(recording: Recording) -> bool:
    return Origin.objects.filter(recording=recording, has_video=True).exists()


def file_response(
    request: HttpRequest, name: str, content_type: str, save_as: str = ""
) -> HttpResponseBase:
    """Redirect to a signed link if the store gives one, or else stream the file."""
    # A page's script could read the bucket's answer only under a CORS policy, and a link that is
    # signed for GET refuses HEAD. Both get the bytes from here.
    if request.method == "GET" and request.headers.get("Sec-Fetch-Mode") != "cors":
        with files.storage_access():
            if link := store().signed_link(name, content_type, save_as):
                return HttpResponseRedirect(link, headers=PRIVATE)
    response = _range_response(request, name, content_type)
    if save_as:
        response["Content-Disposition"] = content_disposition_header(True, save_as) or ""
    return response


def _range_response(request: HttpRequest, name: str, content_type: str) -> HttpResponseBase:
    """Stream a file, or the range of it that was asked for.

    Django ignores the Range header, and Safari will not play without it.
    """
    with files.storage_access():
        size = store().size(name)
    headers = PRIVATE | {"Accept-Ranges": "bytes"}
    start, stop = 0, size
    if asked := ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        first, last, suffix = asked.groups()
        start = max(size - int(suffix), 0) if suffix else int(first)
        stop = min(int(last) + 1, size) if last else size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    blocks = [] if request.method == "HEAD" else files.chunks(name, start, stop)
    return StreamingHttpResponse(
        blocks, content_type, status=206 if asked else 200, headers=headers
    )
