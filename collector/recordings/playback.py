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
# A player asks for all the rest and reads it as it plays, which would hold a thread for as long.
PLAYER_BYTES = 4 * 2**20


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
    """Stream a file. For a download or a native app, redirect to a signed link if there is one.

    A page never plays from a link: a script could read it only under a CORS policy, and a player
    goes on asking it for ranges after it has expired.
    """
    # A link that is signed for GET refuses HEAD.
    if request.method == "GET" and (save_as or _is_from_an_app(request)):
        with files.storage_access():
            if link := store().signed_link(name, content_type, save_as):
                return HttpResponseRedirect(link, headers=PRIVATE)
    response = _range_response(request, name, content_type)
    if save_as:
        response["Content-Disposition"] = content_disposition_header(True, save_as) or ""
    return response


def _is_from_an_app(request: HttpRequest) -> bool:
    """Tell an app from the recorder, which has a token too. Old Safari sends no Sec-Fetch-Mode."""
    headers = request.headers
    in_browser = "Sec-Fetch-Mode" in headers or headers.get("User-Agent", "").startswith("Mozilla/")
    return "Authorization" in headers and not in_browser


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
        if request.headers.get("Sec-Fetch-Dest") in ("audio", "video") and not (last or suffix):
            stop = min(start + PLAYER_BYTES, size)
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    blocks = [] if request.method == "HEAD" else files.chunks(name, start, stop)
    return StreamingHttpResponse(
        blocks, content_type, status=206 if asked else 200, headers=headers
    )
