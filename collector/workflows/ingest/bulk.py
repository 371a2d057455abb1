"""Commits what a bulk import measured, a batch at a time, as the fast lane would have."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from collector.checks import fast_lane, fingerprints
from collector.recordings import files
from collector.recordings.models import Recording, Source
from collector.workflows.ingest import rows
from collector.workflows.ingest.annotations import Arrival
from collector.workflows.ingest.items import Problem
from collector.workflows.ingest.measuring import Heard
from collector.workflows.ingest.planning import Summary
from stimuli.text import one_line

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
    search = fingerprints.Search(campaign.pk, [(it, found.fingerprint) for it, found in measured])
    with transaction.atomic():
        campaign.lock()
        rows.add(source, arrivals)
        added = [(recording, analysis) for recording, analysis in measured if recording.pk]
        fast_lane.judge(campaign, added, search)
    for heard, (recording, _) in zip(batch, measured, strict=True):
        if recording.pk:
            _count(heard, summary)
        else:  # Withdrawn meanwhile, or added by another run.
            rows.drop_files(recording)
    ours = Recording.objects.filter(pk__in=[recording.pk for recording, _ in added])
    summary.held += ours.filter(status=Recording.Status.HELD).count()
    files.require_free_space()


def _count(heard: Heard, summary: Summary) -> None:
    item = heard.item
    summary.added += 1
    summary.seconds += heard.duration_s
    summary.with_text += bool(one_line(item.text or "") or item.pieces or item.words)
