"""Builds a zip of all that is held about a speaker. It names no other speaker and no reviewer.

The zip is streamed a piece at a time, so that no take is held whole in memory.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Generator, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model, Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils import translation
from django.utils.translation import gettext_lazy

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.consent import agreed_words, hashes_notice, text_and_audio
from collector.campaigns.models import Speaker
from collector.checks.models import VoiceMatch
from collector.core.language import interface_for
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.payouts import statements
from collector.payouts.models import Details, ErasedCopy, LostMatch
from collector.privacy import own_data_guide
from collector.recordings.models import ErasedTake, Flag, Recording

Record = dict[str, Any]

GAPS = "missing-audio.txt"
LOST = gettext_lazy("The server has lost this recording.")
DAMAGED = gettext_lazy("This recording was damaged on the server. You have what is left of it.")
UNREAD = gettext_lazy("The server could not read this recording just now. Download again later.")
# By offset and first bytes, since what a device says of a file is not safe to put in a name.
EXTENSIONS = {
    (0, b"\x1aE\xdf\xa3"): "webm",
    (4, b"ftyp"): "m4a",
    (0, b"OggS"): "ogg",
    (0, b"RIFF"): "wav",
    (0, b"fLaC"): "flac",
    (0, b"ID3"): "mp3",
    (0, b"#!AMR"): "amr",
}


def download(speaker: Speaker, within: QuerySet[Speaker]) -> StreamingHttpResponse:
    """Stream the zip of this speaker and those merged with them, as far as they are `within`.

    `within` is the speakers that the caller may reach.
    """
    own = list(within.filter(pk__in=speaker.same_person()).order_by("pk"))
    takes = list(
        Recording.objects.filter(speaker__in=own)
        .select_related("speaker", "stimulus", "consent")
        .select_related("measurement", "draft", "estimate", "embedding", "transcript")
        .prefetch_related("segments", "flags", "decisions", "turns")
        .order_by("pk")
    )
    documents: dict[str, Any] = {
        own_data_guide.NAME: own_data_guide.guide(own, takes),
        "profile.json": [_profile_record(one) for one in own],
        "recordings.json": [_take_record(take) for take in takes],
    }
    # Being merged into someone gives no sight of that person's money.
    if person := next((one for one in own if one.pk == speaker.person_id), None):
        documents["pay.json"] = _pay_record(person)
    name = f"{speaker.campaign.slug}-{speaker.pseudonym}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    pieces = _stream_zip(documents, takes, translation.get_language())
    return StreamingHttpResponse(pieces, "application/zip", headers=headers)


def download_as_coordinator(speaker: Speaker, coordinator: User) -> StreamingHttpResponse:
    """Stream any speaker's zip to a coordinator, and log it."""
    summary = f"Downloaded the data of {speaker}"
    audit_log.record(speaker.campaign, coordinator, audit_log.Kind.PEOPLE, summary, speaker)
    is_chosen = speaker.campaign.languages.count() > 1
    with translation.override((is_chosen and interface_for(speaker.language)) or "en"):
        return download(speaker, speaker.campaign.speakers.all())


def _profile_record(speaker: Speaker) -> Record:
    matches = VoiceMatch.objects.filter(Q(first=speaker) | Q(second=speaker))
    details = Details.objects.filter(speaker=speaker).exclude(number="").order_by("pk")
    return {
        "id": speaker.uuid,
        "pseudonym": speaker.pseudonym,
        "campaign": speaker.campaign.name,
        "team": speaker.team and speaker.team.name,
        "email": speaker.user and speaker.user.email,
        **_fields(speaker, "language name birth_year birth_month gender answers"),
        **_fields(speaker, "joined_at qualified_at paused_at withdrawn_at"),
        "consents": [
            _fields(consent, "given_at")
            | _fields(consent.version, "version contact ethics_reference retention_months")
            | _fields(consent.version, "release_licence")
            | _fields(consent.version, "allows_voice_comparison allows_gender_check")
            | _fields(consent.version, "allows_transcription_server allows_erased_hashes")
            | {"text": text_and_audio(consent.version, consent.language or speaker.language)[0]}
            | {"agreed_words": agreed_words(consent)}
            | {"hashes_notice": hashes_notice(consent.version)}
            for consent in speaker.consents.select_related("version").order_by("pk")
        ],
        # The whole number is what lets somebody change the details, and phones are shared.
        "payment_details": [_fields(it, "method holder masked provider") for it in details],
        "offered": list(speaker.offers.values("entry__stimulus__name", "skipped_at", "reported")),
        "flags": [_flag_record(flag) for flag in speaker.flags.all()],
        "voice_print": _voice_record(getattr(speaker, "voiceprint", None)),
        "voice_matches": list(matches.values("score", "model", "state")),
        "erased_take_hashes": [
            {
                "kind": take.kind,
                "hashes": sorted(f"{it.value % 2**64:016x}" for it in take.hashes.all()),
            }
            for take in ErasedTake.objects.filter(speaker=speaker).prefetch_related("hashes")
        ],
        "erased_an_undecided_copy": ErasedCopy.objects.filter(speaker=speaker).exists(),
        "sounded_like_someone_who_left": LostMatch.objects.filter(speaker=speaker).exists(),
        "log": list(speaker.audit.order_by("pk").values("at", "kind")),
    }


def _take_record(recording: Recording) -> Record:
    stimulus, measurement = recording.stimulus, getattr(recording, "measurement", None)
    draft, estimate = getattr(recording, "draft", None), getattr(recording, "estimate", None)
    transcript = getattr(recording, "transcript", None)
    return {
        "id": recording.uuid,
        "speaker": recording.speaker and recording.speaker.pseudonym,
        "stimulus": stimulus and _fields(stimulus, "kind name text"),
        "consent_version": recording.consent and recording.consent.version,
        **_fields(
            recording, "language received_at sha256 device status duration_ms voiced_ms credited_ms"
        ),
        "measurements": measurement and measurement.figures,
        "segments": [_fields(it, "start_s end_s") for it in recording.segments.all()],
        "flags": [_flag_record(flag) for flag in recording.flags.all()],
        "decisions": [_fields(it, "verdict reason made_at") for it in recording.decisions.all()],
        "machine_draft": draft
        and _fields(draft, "model text standard_text pieces words confidence language relevance"),
        "transcript": transcript and _fields(transcript, "state spans document"),
        "turns": [_fields(it, "start_s end_s label") for it in recording.turns.all()],
        "estimates": estimate and _fields(estimate, "quality gender"),
        "voice": _voice_record(getattr(recording, "embedding", None)),
    }


def _pay_record(person: Speaker) -> Record:
    statement = statements.statement_of(person)
    return {
        "currency": person.campaign.currency,
        **asdict(statement.earnings),
        "waiting": statement.waiting,
        "statement": [asdict(line) for line in statement.lines],
        "payments": [_fields(it, "reference amount state") for it in statement.payments],
    }


def _fields(row: Model, names: str) -> Record:
    """Return the row's values for these space-separated names."""
    return {name: getattr(row, name) for name in names.split()}


def _flag_record(flag: Flag) -> Record:
    evidence = dict(flag.evidence)
    if flag.name in ("duplicate", "same_rhythm", "same_words"):
        evidence.pop("of", None)  # It can be someone else's take.
    return {"name": flag.name, "holds": flag.holds, "evidence": evidence}


def _voice_record(row: Any) -> Record | None:
    return row and {"model": row.model, "vector": np.frombuffer(row.vector, "<f4").tolist()}


class _ZipBuffer(io.RawIOBase):
    """A write-only file that keeps the zip's bytes until they are drained."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        written, self.pieces = b"".join(self.pieces), []
        return written


def _stream_zip(
    documents: dict[str, Any], takes: list[Recording], language: str | None
) -> Iterator[bytes]:
    buffer = _ZipBuffer()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in documents.items():
            text = content if isinstance(content, str) else _as_json(content)
            archive.writestr(name, text.encode(errors="replace"))
        yield buffer.drain()
        gaps = {}
        for place, take in enumerate(takes):
            try:
                if not (yield from _stream_take(take, archive, buffer)):
                    gaps[take.uuid] = DAMAGED
            except Outage as outage:  # The answer has begun, so only the zip can tell of it.
                if not isinstance(outage.__cause__, FileNotFoundError):
                    gaps |= {it.uuid: UNREAD for it in takes[place:]}
                    break  # Each further try would wait as long again.
                gaps[take.uuid] = LOST
        if gaps:
            with translation.override(language):
                archive.writestr(GAPS, "".join(f"{take}: {why}\n" for take, why in gaps.items()))
    yield buffer.drain()


def _as_json(content: Any) -> str:
    return json.dumps(content, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)


def _stream_take(
    take: Recording, archive: zipfile.ZipFile, buffer: _ZipBuffer
) -> Generator[bytes, None, bool]:
    """Add a take's original to the zip. Return whether it is as it was sent."""
    digest = hashlib.sha256()
    with files.reading(take.original_name) as original:
        name = f"audio/{take.uuid}.{_extension(original.read(12))}"
        with archive.open(name, "w") as entry:
            for chunk in original.chunks():
                entry.write(chunk)
                digest.update(chunk)
                yield buffer.drain()
    return digest.hexdigest() == take.sha256


def _extension(head: bytes) -> str:
    return next((it for (at, mark), it in EXTENSIONS.items() if head.startswith(mark, at)), "bin")
