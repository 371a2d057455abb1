"""Hands out an archive, and records who took it."""

from collections.abc import Iterator
from typing import cast

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.models import User
from collector.campaigns.models import Campaign, Role
from collector.corpus import sharing
from collector.corpus.models import AccessRequest, Archive
from collector.recordings.playback import file_response
from collector.refusals import Refusal
from collector.web.guards import needs, visitor
from collector.web.releases.public import expired

CHECK_EVERY_BLOCKS = 64


@require_safe
@needs(Role.Kind.COORDINATOR)
def for_coordinator(
    request: HttpRequest, campaign: Campaign, number: int, archive_id: int
) -> HttpResponseBase:
    release = get_object_or_404(campaign.releases, number=number)
    return _send(
        request, get_object_or_404(release.archives, pk=archive_id), visitor(request), None
    )


@require_safe
@never_cache
def for_request(request: HttpRequest, key: str, archive_id: int) -> HttpResponseBase:
    if not (granted := sharing.request_with(key)):
        return expired(request)
    return _send(request, get_object_or_404(granted.release.archives, pk=archive_id), None, granted)


def _send(
    request: HttpRequest, archive: Archive, user: User | None, granted: AccessRequest | None
) -> HttpResponseBase:
    try:
        sharing.require_downloadable(archive)
        response = file_response(
            request, archive.stored_name, "application/x-tar", f"{archive.title}.tar"
        )
        if request.method == "GET" and response.status_code < 400:
            sharing.record_download(archive, user, granted, resumed="Range" in request.headers)
        if isinstance(response, StreamingHttpResponse):
            blocks = cast(Iterator[bytes], response.streaming_content)
            response.streaming_content = _until_withdrawn(archive, blocks)
    except Refusal as refusal:
        context = {"heading": "No download", "text": str(refusal)}
        return render(request, "message.html", context, status=refusal.status)
    # An archive never changes, and browsers resume only what has a tag.
    response["ETag"] = f'"{archive.pk}-{archive.size}"'
    return response


def _until_withdrawn(archive: Archive, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A download can last hours, and an open file outlives its deletion."""
    for number, block in enumerate(blocks):
        if number % CHECK_EVERY_BLOCKS == 0 and not sharing.is_downloadable(archive):
            return
        yield block
