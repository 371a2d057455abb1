"""Sends an archive, records who took it, and stops if it is withdrawn meanwhile."""

from collections.abc import Iterator
from typing import cast

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase

from accounts.models import User
from collector.core.refusals import Conflict
from collector.recordings.playback import file_response
from collector.releases import access
from collector.releases.building import UNDER_WAY
from collector.releases.models import AccessRequest, Archive

CHECK_EVERY_BLOCKS = 64


def archive_response(
    request: HttpRequest, archive: Archive, user: User | None, approved: AccessRequest | None
) -> HttpResponseBase:
    """Stream an archive to a coordinator, or to someone whose request was approved."""
    if archive.state in UNDER_WAY:
        raise Conflict("unready", "This archive is still being built.")
    access.require_downloadable(archive)
    response = file_response(
        request, archive.stored_name, "application/x-tar", f"{archive.title}.tar"
    )
    if request.method == "GET" and response.status_code < 400:
        access.record_download(archive, user, approved, resumed="Range" in request.headers)
    if isinstance(response, StreamingHttpResponse):
        content = cast(Iterator[bytes], response.streaming_content)
        response.streaming_content = _until_withdrawn(archive, content)
    # An archive never changes, and browsers resume only what has a tag.
    response["ETag"] = f'"{archive.pk}-{archive.size}"'
    return response


def _until_withdrawn(archive: Archive, content: Iterator[bytes]) -> Iterator[bytes]:
    """Yield blocks until the archive is withdrawn.

    A download can last hours, and an open file outlives its deletion.
    """
    for number, block in enumerate(content):
        if number % CHECK_EVERY_BLOCKS == 0 and not access.is_downloadable(archive):
            return
        yield block
