"""Every file of an archive, in order: the layout's, the datasheet, and last the checksums."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace

from collector.corpus import datasheet, profiles, provenance
from collector.corpus.entries import Entry, Tables, text_entry
from collector.corpus.layouts import LAYOUTS
from collector.corpus.models import Archive, Release, Withdrawn
from collector.corpus.snapshot import Snapshot
from collector.corpus.statistics.markdown import for_recordings
from collector.corpus.verifying import Unfit
from collector.recordings.models import Recording

CHECKSUMS, WITHDRAWN = "SHA256SUMS", "withdrawn.txt"


def entries(archive: Archive, progress: Callable[[int], None], root: str = "") -> Iterator[Entry]:
    """Leaves the datasheet on `archive` and the statistics on its release, both unsaved."""
    with Tables() as sums:
        for entry in _contents(archive, progress, root):
            yield replace(entry, blocks=_summed(entry, sums))
        yield from sums.entries()


def _contents(archive: Archive, progress: Callable[[int], None], root: str) -> Iterator[Entry]:
    release = archive.release
    snapshot = Snapshot(archive, progress, root)
    if not snapshot.members:
        raise Unfit("every recording in it has been withdrawn.")
    with Tables() as tables:
        yield from LAYOUTS[archive.layout].write(snapshot, tables)
        if not snapshot.clips_in:
            raise Unfit("no piece of it has text, one known speaker and a length of 30 s or less.")
        for source in provenance.sources_of(release):
            tables.json_line(provenance.SOURCES, source)
        gone = Withdrawn.objects.filter(release__campaign=release.campaign)
        ids = sorted(gone.values_list("public_id", flat=True).distinct())
        videos = sorted(gone.exclude(media_id="").values_list("media_id", flat=True).distinct())
        yield text_entry(WITHDRAWN, "".join(f"{name}\n" for name in ids + videos))
        yield from tables.entries()
    if not release.statistics:
        release.statistics = _statistics(release, lambda: progress(release.recordings))
    archive.audio_note = provenance.audio_note(archive, snapshot)
    archive.datasheet = datasheet.write(archive, snapshot, release.statistics, len(ids))
    yield text_entry("README.md", archive.datasheet)


def _statistics(release: Release, tick: Callable[[], None]) -> str:
    campaign = copy(release.campaign)
    campaign.questions = profiles.released_questions(campaign)
    held = Recording.objects.filter(pk__in=release.items.values("recording"))
    return for_recordings(campaign, held, tick)


def _summed(entry: Entry, sums: Tables) -> Iterable[bytes]:
    digest, size = hashlib.sha256(), 0
    for block in entry.blocks:
        digest.update(block)
        size += len(block)
        yield block
    if size != entry.size:
        raise Unfit(f"{entry.name} came to {size:,} bytes, not {entry.size:,}.")
    sums.write(CHECKSUMS, f"{digest.hexdigest()}  {entry.name}\n")
