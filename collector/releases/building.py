"""Builds a release: freezes the chosen recordings' rows, and writes archives of them.

A job writes an archive to storage as a tar, and `batao export` writes one to a folder. Both take it
from waiting through building to ready, and a recall can supersede it at any step.
"""

import hashlib
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, cast

from django.conf import settings
from django.core.files import File
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Count, Max, QuerySet, Sum

from accounts.models import User
from collector.campaigns import audit_log, languages
from collector.campaigns.models import Campaign
from collector.core.refusals import Conflict, Outage, Refusal
from collector.core.storage import files
from collector.corpus import selection
from collector.corpus.bounded_batches import batches
from collector.jobs import queue
from collector.jobs.leases import Lease, LeaseLost
from collector.jobs.models import Job
from collector.recordings.models import Recording
from collector.releases import datasheet, packing, profiles, recall_list, splits
from collector.releases.clips import FORMS
from collector.releases.content import Unfit, contents_of
from collector.releases.jobs import BUILD_ARCHIVE, ERASE_ARCHIVE
from collector.releases.layouts import LAYOUTS
from collector.releases.models import Archive, Item, Release
from collector.releases.packing import Entry, Tables, Tar, text_entry
from collector.releases.snapshot import Snapshot
from collector.review import objections
from collector.statistics.markdown import statistics_markdown
from collector.transcripts.gold_clips import Passage

BATCH = 500
PROGRESS_EVERY_S = 0.5
UNDER_WAY = (Archive.State.WAITING, Archive.State.BUILDING)
CHECKSUMS = "SHA256SUMS"
Progress = Callable[[int], None]  # Takes the number of recordings done.


class Superseded(Conflict):
    """The refusal that stops a build whose archive is no longer under way."""

    def __init__(self) -> None:
        message = "The release changed while it was being written, as by a withdrawal. Try again."
        super().__init__("superseded", message)


@transaction.atomic
def start(
    campaign: Campaign,
    user: User | None,
    choice: selection.Choice,
    layout: str,
    form: str = "whole",
    *,
    audio: str = Archive.Audio.OWNED,
    rate: str = Archive.Rate.WORKING,
    stored: bool = True,
    is_draft: bool = False,
) -> Archive:
    """Create a release or a draft, and its first archive. Building that freezes the release."""
    selection.check(campaign, choice)
    campaign.lock()
    alike = campaign.releases.filter(is_draft=is_draft)
    number = alike.aggregate(last=Max("number", default=0))["last"] + 1
    choice = replace(choice, language=languages.code_of(campaign, choice.language))
    release = campaign.releases.create(
        number=number, is_draft=is_draft, language=choice.language, choice=asdict(choice)
    )
    only = f", in {release.language_name}" if release.language else ""
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, f"Started {release.label}{only}")
    return add_archive(release, layout, form, audio=audio, rate=rate, stored=stored)


@transaction.atomic
def add_archive(
    release: Release,
    layout: str,
    form: str,
    *,
    audio: str = Archive.Audio.OWNED,
    rate: str = Archive.Rate.WORKING,
    stored: bool = True,
) -> Archive:
    """Add an archive to a release, and queue its build if it is to be stored."""
    shape = {"layout": layout, "form": form, "audio": audio, "rate": rate}
    check_shape(**shape)
    release.campaign.lock()
    release.refresh_from_db()
    if release.is_draft and release.archives.exists():
        raise Conflict("draft", "A draft has one archive. For another, make a new draft.")
    busy = release.archives.filter(state__in=UNDER_WAY)
    if release.state == Release.State.FREEZING and busy.exists():
        raise Conflict("freezing", f"Release {release.number} is still being frozen.")
    same = release.archives.filter(**shape, is_stored=stored)
    same.filter(state=Archive.State.FAILED).delete()
    if stored and same.exclude(state=Archive.State.SUPERSEDED).exists():
        raise Conflict("exists", f"Release {release.number} has that archive already.")
    archive = release.archives.create(revision=release.revision, **shape, is_stored=stored)
    if stored:
        queue.enqueue(BUILD_ARCHIVE, archive.pk)
    return archive


def check_shape(layout: str, form: str, audio: str, rate: str) -> None:
    """Refuse an unknown layout, form, choice of audio or rate, or a rate that has no effect."""
    for kind, name, known in [
        ("format", layout, [*LAYOUTS]),
        ("form", form, [*FORMS]),
        ("choice of audio", audio, Archive.Audio.values),
        ("rate", rate, Archive.Rate.values),
    ]:
        if name not in known:
            raise Refusal("invalid", f"“{name}” is not a {kind}. Use {', '.join(known)}.")
    has_wav = layout not in ("commonvoice", "turns") and audio != Archive.Audio.NONE
    if rate == Archive.Rate.ORIGINAL and not has_wav:
        cause = "The original rate is for WAV files, and this archive would have none."
        raise Refusal("invalid", f"{cause} Choose 16 kHz, or a layout such as wav with its audio.")


def discard(release: Release, user: User | None) -> None:
    """Delete a draft, or a release that never became final.

    A draft of which someone has a copy loses only its tar, so that recalls still name them.
    """
    with transaction.atomic():
        release.campaign.lock()
        release.refresh_from_db()
        is_final = release.state == Release.State.FINAL
        if is_final and not release.is_draft:
            raise Conflict("final", f"Release {release.number} is final, so it stays.")
        for pk in release.archives.filter(is_stored=True).values_list("pk", flat=True):
            queue.enqueue(ERASE_ARCHIVE, pk)
        release.archives.filter(downloads=None).delete()
        if not (has_copies := release.archives.update(is_stored=False)):
            Release.objects.filter(pk=release.pk).update(state=Release.State.FREEZING)
        summary = f"Discarded {'' if is_final else 'the unfinished '}{release.label}"
        audit_log.record(release.campaign, user, audit_log.Kind.CAMPAIGN, summary)
    if not has_copies:
        _clear(release, lambda _done: None)
        release.delete()


def delays(archives: list[Archive]) -> set[str]:
    """Return the errors that have made these archives' builds wait."""
    pks = [archive.pk for archive in archives if archive.state in UNDER_WAY]
    jobs = Job.objects.filter(kind=BUILD_ARCHIVE, subject__in=pks).exclude(error="")
    return set(jobs.exclude(state=Job.State.RUNNING).values_list("error", flat=True))


def write_folder(
    archive: Archive, folder: Path, on_progress: Progress, *, absolute_paths: bool = False
) -> None:
    """Build an archive as a folder, whose files appear only once all are written."""
    progress = _progress_reporter(archive, on_progress)
    try:
        packing.require_empty(folder)
        with packing.unfinished_folder(folder) as partial_folder:
            mark_building(archive, progress)
            root = f"{folder}/" if absolute_paths else ""
            packing.write_files(_archive_entries(archive, progress, root), partial_folder)
            with transaction.atomic():
                finish(archive)
                archive.downloads.create()
                packing.publish(partial_folder, folder, last=CHECKSUMS)
    except BaseException as error:
        _fail(archive, str(error) or "The export was interrupted.")
        raise


def build_archive(lease: Lease) -> None:
    """Build the job's archive into storage, and erase what a stopped build leaves there.

    An outage or a lost lease leaves the archive under way, for another try.
    """
    stub = Archive(pk=lease.job.subject)
    archive = _under_way(stub).select_related("release__campaign").first()
    try:
        if archive:
            _store_tar(archive, lease)
            return
    except (Outage, LeaseLost, InterfaceError, OperationalError):
        raise
    except Refusal as refusal:
        _fail(stub, str(refusal))
    except Exception:
        if lease.job.attempts >= settings.JOB_MAX_ATTEMPTS:
            _fail(stub, "The build kept failing. The server's log has the cause.")
        raise
    erase_archive(lease)


def erase_archive(lease: Lease) -> None:
    """Delete the stored files of the job's archive, unless it is ready to download."""
    pk = lease.job.subject
    if not Archive.objects.filter(pk=pk, state=Archive.State.READY, is_stored=True).exists():
        files.delete_folder(Archive(pk=pk).folder)
    lease.finish()


def _store_tar(archive: Archive, lease: Lease) -> None:
    progress = _progress_reporter(archive, lease.extend)
    mark_building(archive, progress)
    files.delete_folder(archive.folder)
    entries = _archive_entries(archive, progress)
    tar = Tar(entries, archive.title, int(archive.release.created_at.timestamp()))
    files.save(archive.stored_name, File(cast(IO[bytes], tar), archive.stored_name))
    archive.size = tar.length
    with transaction.atomic():
        finish(archive)
        lease.finish()


def mark_building(archive: Archive, progress: Progress) -> None:
    """Mark the archive as building, after freezing its release if that is not done yet."""
    if archive.release.state == Release.State.FREEZING:
        _freeze(archive.release, progress)
    with transaction.atomic():
        archive.release.campaign.lock()
        if not _under_way(archive).update(state=Archive.State.BUILDING, done=0):
            raise Superseded
        archive.refresh_from_db()
        archive.release.refresh_from_db()


@transaction.atomic
def finish(archive: Archive) -> None:
    """Mark the archive as ready and its release as final."""
    release = archive.release
    release.campaign.lock()
    ready = {"state": Archive.State.READY, "size": archive.size, "datasheet": archive.datasheet}
    if not _under_way(archive).update(**ready, audio_note=archive.audio_note):
        raise Superseded
    archive.state, release.state = Archive.State.READY, Release.State.FINAL
    release.save(update_fields=["state", "statistics"])


def _fail(archive: Archive, cause: str) -> None:
    _under_way(archive).update(state=Archive.State.FAILED, error=cause)


def _progress_reporter(archive: Archive, on_progress: Progress) -> Progress:
    """Return a callback that stores progress, and stops the build once it is superseded."""
    shown_at = 0.0

    def progress(done: int) -> None:
        nonlocal shown_at
        on_progress(done)
        if time.monotonic() - shown_at > PROGRESS_EVERY_S:
            shown_at = time.monotonic()
            if not _under_way(archive).update(done=done):
                raise Superseded

    return progress


def _under_way(archive: Archive) -> QuerySet[Archive]:
    """Select the archive's row, as long as it is waiting or building."""
    return Archive.objects.filter(pk=archive.pk, state__in=UNDER_WAY)


def _freeze(release: Release, progress: Progress) -> None:
    """Copy the chosen recordings' rows into the release, a batch to a transaction."""
    _clear(release, progress)  # An earlier try may have been cut short.
    # The row's code, since that follows a correction.
    choice = selection.Choice(**release.choice | {"language": release.language})
    chosen = selection.choose(release.campaign, choice)
    parts = selection.parts(release.campaign, choice)
    unchecked = chosen.unchecked.count()
    done = 0
    # Eight bytes a recording, where paging would sort all that remain for every batch.
    pks = array("q", chosen.recordings.values_list("pk", flat=True).order_by("pk").iterator())
    if not pks:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in chosen.left_out)
        only = f" in {release.language_name}" if release.language else ""
        cause = f"Left out: {reasons}." if reasons else f"The campaign has no recordings{only}."
        raise Refusal("empty", f"There is nothing to release. {cause}")
    for batch in batches(pks, BATCH):
        done += _add_items(release, [pk for pk in batch if parts.get(pk) != []], parts)
        progress(done)
    splits.add_members(release, lambda: progress(done))
    with transaction.atomic():
        release.campaign.lock()
        totals = release.items.aggregate(
            recordings=Count("pk"), duration_ms=Sum("duration_ms", default=0)
        )
        Release.objects.filter(pk=release.pk).update(
            state=Release.State.FROZEN,
            licence=chosen.licence,
            left_out=chosen.left_out,
            unheard=unchecked,
            **totals,
        )


def _clear(release: Release, progress: Progress) -> None:
    """Delete the release's items and members."""
    while pks := list(release.items.values_list("pk", flat=True)[: BATCH * 10]):
        Item.objects.filter(pk__in=pks).delete()
        progress(0)
    release.members.all().delete()


def _add_items(release: Release, pks: list[int], parts: dict[int, list[Passage]]) -> int:
    """Freeze those of these recordings that are still accepted, and return how many."""
    campaign, contents = release.campaign, contents_of(pks, parts)
    with transaction.atomic():
        campaign.lock()
        # Read again under the lock: a take may have been withdrawn, rejected or marked meanwhile.
        marked = campaign.transcripts.filter(pk__in=pks, personal__isnull=False)
        contents |= contents_of(list(marked.values_list("pk", flat=True)), parts)
        objected = objections.recordings().filter(recording__in=pks)
        rows = Recording.objects.filter(pk__in=contents.keys() - set(objected)).values_list(
            "pk", "status", "duration_ms", "speaker", "speaker__merged_into", "source"
        )
        kept = [
            (pk, duration_ms or 0, merged_into or speaker, source)
            for pk, status, duration_ms, speaker, merged_into, source in rows
            if status == Recording.Status.ACCEPTED
        ]
        speakers = splits.voices_of(campaign, "speaker", {row[2] for row in kept if row[2]})
        sources = splits.voices_of(campaign, "source", {row[3] for row in kept if not row[2]})
        Item.objects.bulk_create(
            Item(
                release=release,
                recording_id=pk,
                voice_id=speakers[person] if person else sources[source],
                duration_ms=sum(it.end_ms - it.start_ms for it in parts.get(pk, [])) or duration_ms,
                content=contents[pk],
            )
            for pk, duration_ms, person, source in kept
        )
    return len(kept)


def _archive_entries(archive: Archive, progress: Progress, root: str = "") -> Iterator[Entry]:
    """Yield every file of an archive: the layout's, the datasheet, and last the checksums.

    It leaves the datasheet on `archive` and the statistics on its release, both unsaved.
    """
    with Tables() as sums:
        for entry in _content_entries(archive, progress, root):
            yield replace(entry, blocks=_checksummed(entry, sums))
        yield from sums.entries()


def _content_entries(archive: Archive, progress: Progress, root: str) -> Iterator[Entry]:
    """Yield every file of an archive except the checksums."""
    release = archive.release
    snapshot = Snapshot(archive, progress, root)
    if not snapshot.members:
        raise Unfit("every recording in it has been withdrawn.")
    with Tables() as tables:
        yield from LAYOUTS[archive.layout].write(snapshot, tables)
        if not snapshot.clips_in:
            raise Unfit("no piece of it has text, one known speaker and a length of 30 s or less.")
        for source in datasheet.sources_of(release):
            tables.json_line(datasheet.SOURCES, source)
        recalled = recall_list.for_archive(release)
        yield from recall_list.entries(recalled)
        yield from tables.entries()
    if not release.statistics:
        release.statistics = _statistics(release, lambda: progress(release.recordings))
    archive.audio_note = datasheet.audio_note(archive, snapshot)
    archive.datasheet = datasheet.render(archive, snapshot, release.statistics, len(recalled))
    yield text_entry("README.md", snapshot.front_matter + archive.datasheet)


def _statistics(release: Release, tick: Callable[[], None]) -> str:
    """Return the release's statistics as Markdown, by released questions only."""
    campaign = copy(release.campaign)
    campaign.questions = profiles.released_questions(campaign)
    held = Recording.objects.filter(pk__in=release.items.values("recording"))
    return statistics_markdown(campaign, held, tick)


def _checksummed(entry: Entry, sums: Tables) -> Iterable[bytes]:
    """Yield the entry's blocks, then check its size and note its checksum."""
    digest, size = hashlib.sha256(), 0
    for block in entry.blocks:
        digest.update(block)
        size += len(block)
        yield block
    if size != entry.size:
        raise Unfit(f"{entry.name} came to {size:,} bytes, not {entry.size:,}.")
    sums.write(CHECKSUMS, f"{digest.hexdigest()}  {entry.name}\n")
