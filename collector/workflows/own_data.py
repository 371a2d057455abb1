"""A speaker's own data as a zip, written a piece at a time so that no take is held whole."""

import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Speaker
from collector.recordings import files
from collector.recordings.models import Recording
from collector.workflows import own_records

# By its first bytes: what a device says of a file is not to be put in a name.
ENDINGS = {
    (0, b"\x1aE\xdf\xa3"): "webm",
    (4, b"ftyp"): "m4a",
    (0, b"OggS"): "ogg",
    (0, b"RIFF"): "wav",
    (0, b"fLaC"): "flac",
    (0, b"ID3"): "mp3",
    (0, b"#!AMR"): "amr",
}


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        written, self.pieces = b"".join(self.pieces), []
        return written


def download(speaker: Speaker, within: QuerySet[Speaker]) -> StreamingHttpResponse:
    """Covers the speakers merged with this one, among those `within` the caller's reach."""
    own = list(within.filter(pk__in=speaker.same_person()).order_by("pk"))
    takes = list(
        Recording.objects.filter(speaker__in=own)
        .select_related("speaker", "stimulus", "consent")
        .select_related("measurement", "draft", "estimate", "embedding", "transcript")
        .prefetch_related("segments", "flags", "decisions", "turns")
        .order_by("received_at", "pk")
    )
    documents: dict[str, Any] = {
        "profile.json": [own_records.profile(one) for one in own],
        "recordings.json": [own_records.take(take) for take in takes],
    }
    # Being merged into someone gives no sight of that person's money.
    if person := next((one for one in own if one.pk == speaker.person_id), None):
        documents["pay.json"] = own_records.pay(person)
    name = f"{speaker.campaign.slug}-{speaker.pseudonym}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return StreamingHttpResponse(_zip(documents, takes), "application/zip", headers=headers)


def download_for(speaker: Speaker, coordinator: User) -> StreamingHttpResponse:
    summary = f"Downloaded the data of {speaker}"
    audit.record(speaker.campaign, coordinator, audit.Kind.PEOPLE, summary, speaker)
    return download(speaker, speaker.campaign.speakers.all())


def _zip(documents: dict[str, Any], takes: list[Recording]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in documents.items():
            text = json.dumps(content, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)
            archive.writestr(name, text.encode(errors="replace"))
        yield outlet.drain()
        for take in takes:
            with files.reading(take.original_name) as original:
                name = f"audio/{take.uuid}.{_ending(original.read(12))}"
                with archive.open(name, "w") as entry:
                    for chunk in original.chunks():
                        entry.write(chunk)
                        yield outlet.drain()
    yield outlet.drain()


def _ending(head: bytes) -> str:
    return next((it for (at, mark), it in ENDINGS.items() if head.startswith(mark, at)), "bin")
