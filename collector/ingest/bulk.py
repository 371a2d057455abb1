"""Commits what a bulk import measured, a batch at a time, as the fast lane would have.

The part of a bulk import that runs on every core: decode, measure, store. No database.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from collector.checks import fast_lane, fingerprint_index
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.ingest import intake, originals
from collector.ingest.intake import Arrival
from collector.ingest.items import Item, Problem
from collector.ingest.plan import Summary, Task, Wanted
from collector.recordings.models import Recording, Source
from qc.audio.analysis import Analysis, analyse_samples
from qc.audio.decode import Refused
from qc.audio.samples import RATE, Samples
from qc.files.text import one_line
from qc.rules import Rules

WRITERS = 4  # Flushing a file is mostly waiting, so it goes on beside the next file's check.


@dataclass(frozen=True)
class Heard:
    item: Item
    duration_s: float
    # A dry run has neither.
    recording: Recording | None = None
    analysis: Analysis | None = None


def rehearse(task: Task) -> list[Heard | Problem]:
    return list(_each(task, lambda _, item, samples: Heard(item, len(samples) / RATE)))


def measure(task: Task, rules: Rules) -> list[Heard | Problem]:
    """Returns only once every file is durable. A storage outage is raised as an OSError."""
    saves: list[Future[None]] = []

    def hear(uuid: UUID, item: Item, samples: Samples) -> Heard:
        analysis = analyse_samples(samples, rules)
        if originals.is_whole(item):
            with originals.opened(item) as original:
                recording = originals.recording_of(uuid, original)
        else:
            recording = originals.recording_of(uuid, originals.as_file(samples))
        saves.append(writers.submit(_save, recording, item, samples))
        light = replace(analysis, samples=samples[:0].copy())
        return Heard(item, analysis.measurements.duration_s, recording, light)

    with ThreadPoolExecutor(WRITERS) as writers:
        heard = list(_each(task, hear))
    try:
        for save in saves:
            save.result()
    except Outage as outage:  # It cannot be sent between processes.
        raise OSError(str(outage)) from outage
    return heard


def _save(recording: Recording, item: Item, samples: Samples) -> None:
    working = originals.as_file(samples)
    files.save(recording.working_name, working)
    if originals.is_whole(item):
        with item.path.open("rb") as file:
            files.save(recording.original_name, File(file))
    else:
        files.save(recording.original_name, working)


def _each(task: Task, hear: Callable[[UUID, Item, Samples], Heard]) -> Iterator[Heard | Problem]:
    for of_one_file in task:
        try:
            samples = originals.decoded(of_one_file[0][1].path)
        except Exception as error:  # One file must not stop the others.
            yield from (_problem(wanted, error) for wanted in of_one_file)
            continue
        for uuid, item in of_one_file:
            try:
                yield hear(uuid, item, originals.cut(samples, item))
            except Exception as error:
                yield _problem((uuid, item), error)


def _problem(wanted: Wanted, error: Exception) -> Problem:
    key, name = wanted[1].key, wanted[1].path.name
    if isinstance(error, Refused):
        cause = str(error)
    elif isinstance(error, OSError):
        cause = f"Cannot read the file: {error.strerror or error}"
    else:
        cause = f"Cannot check the file: {error!r}"
    return Problem(key if name in key else f"{key} ({name})", cause)


# A batch holds the campaign's lock, which uploads wait for.
RECORDINGS_A_BATCH, SECONDS_A_BATCH = 100, 1200


def take_in(source: Source, outcomes: Iterable[Heard | Problem], summary: Summary) -> None:
    batch: list[Heard] = []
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


def _commit(source: Source, batch: list[Heard], summary: Summary) -> None:
    campaign, now = source.campaign, timezone.now()
    measured = [(it.recording, it.analysis) for it in batch if it.recording and it.analysis]
    arrivals = []
    for heard, (recording, analysis) in zip(batch, measured, strict=True):
        vars(recording).update(fast_lane.lengths_of(analysis), checked_at=now)
        arrivals.append(Arrival(heard.item, recording, heard.duration_s))
    search = fingerprint_index.Search(
        campaign.pk, [(it, found.fingerprint) for it, found in measured]
    )
    with transaction.atomic():
        campaign.lock()
        intake.add(source, arrivals)
        added = [(recording, analysis) for recording, analysis in measured if recording.pk]
        fast_lane.judge(campaign, added, search)
    for heard, (recording, _) in zip(batch, measured, strict=True):
        if recording.pk:
            _count(heard, summary)
        else:  # Withdrawn meanwhile, or added by another run.
            intake.drop_files(recording)
    ours = Recording.objects.filter(pk__in=[recording.pk for recording, _ in added])
    summary.held += ours.filter(status=Recording.Status.HELD).count()
    files.require_free_space()


def _count(heard: Heard, summary: Summary) -> None:
    item = heard.item
    summary.added += 1
    summary.seconds += heard.duration_s
    summary.with_text += bool(one_line(item.text or "") or item.pieces or item.words)
