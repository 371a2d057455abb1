"""Measures a collection's audio on every core, and commits it a batch at a time.

Worker processes decode, measure and store the files, without the database. The main process then
commits the rows and judges them as the fast lane would have.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from collector.checks import fast_lane, working_copies
from collector.core.parallel import CRASHED
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.ingest import intake, originals
from collector.ingest.intake import StoredItem
from collector.ingest.items import Item, Problem
from collector.ingest.originals import Audio
from collector.ingest.plan import PlannedItem, Summary, Task
from collector.recordings.models import Recording, Source
from qc.audio.analysis import Analysis, analyse_samples
from qc.audio.decode import Refused
from qc.audio.samples import Samples
from qc.files.text import one_line
from qc.rules import Rules

WRITERS = 4  # Flushing a file is mostly waiting, so it goes on beside the next file's check.

# A batch holds the campaign's lock, which uploads wait for.
RECORDINGS_A_BATCH, SECONDS_A_BATCH = 100, 1200


@dataclass(frozen=True)
class MeasuredItem:
    """An item whose audio has been decoded and, except on a dry run, analysed and stored."""

    item: Item
    duration_s: float
    # A dry run has neither.
    recording: Recording | None = None
    analysis: Analysis | None = None


def measure_and_store(task: Task, rules: Rules) -> list[MeasuredItem | Problem]:
    """Analyse a task's items and store their audio, returning only once every file is durable.

    A storage outage is raised as an OSError.
    """
    saves: list[Future[None]] = []

    def measure_item(uuid: UUID, item: Item, audio: Audio) -> MeasuredItem:
        samples = audio.working()
        analysis = analyse_samples(samples, rules.for_imports())
        with originals.open_original(item, audio) as original:
            recording = originals.new_recording(uuid, original)
        wait(saves[-2 * WRITERS : -WRITERS])  # Or slow storage would let samples pile up.
        saves.append(writers.submit(_save_files, recording, item, audio, samples))
        without_samples = replace(analysis, samples=samples[:0].copy())
        return MeasuredItem(item, analysis.measurements.duration_s, recording, without_samples)

    with ThreadPoolExecutor(WRITERS) as writers:
        results = list(_measure_each(task, measure_item))
    try:
        for save in saves:
            save.result()
    except Outage as outage:  # It cannot be sent between processes.
        raise OSError(str(outage)) from outage
    return results


def measure_lengths(task: Task) -> list[MeasuredItem | Problem]:
    """Decode a task's items only to find their lengths, for a dry run."""
    return list(_measure_each(task, lambda _, item, audio: MeasuredItem(item, audio.duration_s)))


def crash_problems(of_one_file: list[PlannedItem]) -> list[MeasuredItem | Problem]:
    """Return a Problem for each item of a file that killed its worker."""
    return [_problem(item, CRASHED) for _, item in of_one_file]


def commit_in_batches(
    source: Source, outcomes: Iterable[MeasuredItem | Problem], summary: Summary
) -> None:
    """Commit the measured items in batches, and count every outcome in the summary."""
    batch: list[MeasuredItem] = []
    for outcome in outcomes:
        if isinstance(outcome, Problem):
            summary.problems.append(outcome)
        elif outcome.recording is None:  # A dry run.
            _count(outcome, summary)
        else:
            batch.append(outcome)
            seconds = sum(each.duration_s for each in batch)
            if len(batch) == RECORDINGS_A_BATCH or seconds >= SECONDS_A_BATCH:
                _commit(source, batch, summary)
                batch = []
    if batch:
        _commit(source, batch, summary)


def _measure_each(
    task: Task, measure_item: Callable[[UUID, Item, Audio], MeasuredItem]
) -> Iterator[MeasuredItem | Problem]:
    """Decode each channel of each file once, and yield a result or a Problem for each item."""
    for of_one_file in task:
        alike = defaultdict(list)
        for uuid, item in of_one_file:
            alike[item.channel, originals.is_whole(item)].append((uuid, item))
        for wanted in alike.values():
            try:
                audio = Audio.of(wanted[0][1])
            except Exception as error:  # One file must not stop the others.
                yield from (_problem(item, _cause(error)) for _, item in wanted)
                continue
            for uuid, item in wanted:
                try:
                    yield measure_item(uuid, item, audio.cut(item))
                except Exception as error:
                    yield _problem(item, _cause(error))


def _cause(error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot read the file: {error.strerror or error}"
    return f"Cannot check the file: {error!r}"


def _problem(item: Item, cause: str) -> Problem:
    key, name = item.key, item.path.name
    return Problem(key if name in key else f"{key} ({name})", cause)


def _save_files(recording: Recording, item: Item, audio: Audio, working: Samples) -> None:
    working_copies.save(recording, working)
    with originals.open_original(item, audio) as original:
        files.save(recording.original_name, original)


def _commit(source: Source, batch: list[MeasuredItem], summary: Summary) -> None:
    """Add and judge a batch under the campaign's lock, and delete the files of any not added."""
    campaign, now = source.campaign, timezone.now()
    measured = [(it.recording, it.analysis) for it in batch if it.recording and it.analysis]
    arrivals = []
    for result, (recording, analysis) in zip(batch, measured, strict=True):
        vars(recording).update(fast_lane.lengths_of(analysis), checked_at=now)
        arrivals.append(StoredItem(result.item, recording, result.duration_s))
    with transaction.atomic():
        campaign.lock()
        intake.add_recordings(source, arrivals)
        added = [(recording, analysis) for recording, analysis in measured if recording.pk]
        fast_lane.store_results(campaign, added)
    for result, (recording, _) in zip(batch, measured, strict=True):
        if recording.pk:
            _count(result, summary)
        else:  # Withdrawn meanwhile, or added by another run.
            intake.drop_files(recording)
    ours = Recording.objects.filter(pk__in=[recording.pk for recording, _ in added])
    summary.held += ours.filter(status=Recording.Status.HELD).count()
    files.require_free_space()


def _count(result: MeasuredItem, summary: Summary) -> None:
    item = result.item
    summary.added += 1
    summary.seconds += result.duration_s
    summary.with_text += bool(one_line(item.text or "") or item.pieces or item.words)
