"""Where an archive's imported audio came from, and whose audio it holds."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Sum

from collector.corpus import origins
from collector.corpus.models import Archive, Release
from collector.corpus.snapshot import WITHOUT_AUDIO, Snapshot

SOURCES = "sources.jsonl"
FIELDS = ("", "__media_id", "__address", "__channel", "__licence", "__legal_basis", "__is_owned")


def sources_of(release: Release) -> Iterator[dict[str, Any]]:
    """Without their names and keys, which can be a path on the server."""
    rows = release.items.filter(recording__source__isnull=False).order_by("recording__source")
    totals = rows.values_list(*(f"recording__source{field}" for field in FIELDS)).annotate(
        Count("pk"), Sum("duration_ms")
    )
    for pk, media_id, address, channel, licence, basis, is_owned, recordings, ms in totals:
        address = origins.public_address(address)
        yield {
            "source": origins.source_id(pk, media_id, address),
            "source_address": address,
            "channel": channel if address else "",
            "licence": licence,
            "basis": basis,
            "owned": is_owned,
            "recordings": recordings,
            "duration_s": ms / 1000,
        }


def audio_note(archive: Archive, snapshot: Snapshot) -> str:
    """Empty if it has every recording's audio and the lab owns it all. Read the clips first."""
    counts = snapshot.recordings
    if shared := counts["unowned", True]:
        return (
            "Recordings that the lab does not own, with their audio included at the "
            f"coordinator's request: {shared:,}."
        )
    if archive.layout == "turns" or counts.total() == counts["owned", True]:
        return ""
    why = "as asked" if archive.audio == Archive.Audio.NONE else "since the lab does not own them"
    return (
        f"Recordings with audio: {counts['owned', True]:,}. Without audio, {why}: "
        f"{counts.total() - counts['owned', True]:,}. Their ids, annotations and any address to "
        f"fetch them from are in {'clips.jsonl' if archive.layout == 'sstt' else WITHOUT_AUDIO}."
    )
