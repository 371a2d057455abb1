"""Serves audio with Range support. Django ignores the header, and Safari will not play without."""

import re
from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase

from collector.recordings import files
from collector.recordings.models import Recording

ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")
CHUNK = 256 * 1024


def working_copy(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    """For staff: every browser plays it, and it has none of the original's tags."""
    return audio_response(request, recording.working_name, "audio/wav")


def audio_response(request: HttpRequest, name: str, content_type: str) -> HttpResponseBase:
    with files.reading(name) as file:
        size = file.size
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, no-store"}
    start, stop = 0, size
    if asked := ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        first, last, suffix = asked.groups()
        start = max(size - int(suffix), 0) if suffix else int(first)
        stop = min(int(last) + 1, size) if last else size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    return StreamingHttpResponse(
        _chunks(name, start, stop), content_type, status=206 if asked else 200, headers=headers
    )


def _chunks(name: str, start: int, stop: int) -> Iterator[bytes]:
    with files.reading(name) as file:
        file.seek(start)
        for position in range(start, stop, CHUNK):
            yield file.read(min(CHUNK, stop - position))
