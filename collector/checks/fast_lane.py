"""Measures a recording, flags it and settles its credit.

A second job remakes a lost working copy. That one changes no credit, unless the original turns out
to have another length than was measured.
"""

import logging
from collections.abc import Sequence
from functools import partial
from typing import BinaryIO, cast

from django.db import transaction
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.checks import (
    duplicates,
    erased_takes,
    fingerprint_index,
    imports,
    scheduling,
    working_copies,
)
from collector.checks.jobs import FAST_CHECK
from collector.core.limits import rates
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.jobs.background import BEHIND_REQUESTS, in_the_background
from collector.jobs.leases import Lease, LeaseLost
from collector.jobs.models import Job
from collector.recordings import credit
from collector.recordings.models import Flag, Measurement, Recording, Segment
from qc.audio import analysis
from qc.audio.decode import Refused, decode
from qc.flags import Stage, raised_by
from qc.rules import Rules
from qc.weights import ModelUnavailable

log = logging.getLogger(__name__)
# These come from elsewhere than a recording's own measurements, so a new check leaves them.
LASTING_FLAGS = raised_by(Stage.UPLOAD, Stage.FINGERPRINT, Stage.DEEP)
Measured = Sequence[tuple[Recording, analysis.Analysis]]


def warm_up() -> None:
    """Load the fast lane's models ahead of the first take, or log that one is missing."""
    try:
        analysis.warm_up()
    except ModelUnavailable as missing:
        log.warning("Takes are stored, but wait to be checked. %s", missing)


def check(lease: Lease) -> None:
    """Analyse the leased recording, save its working copy and commit the results."""
    recording = Recording.objects.select_related("campaign").filter(pk=lease.job.subject).first()
    if recording is None:
        lease.abandon()
        return
    result = _analyse(recording, lease)
    search = None
    if isinstance(result, analysis.Analysis):
        working_copies.save(recording, result.samples)
        search = fingerprint_index.Search(recording.campaign_id, [(recording, result.fingerprint)])
    try:
        _commit(recording, result, search, lease)
    except LeaseLost:
        if not Recording.objects.filter(pk=recording.pk).exists():
            files.delete(recording.working_name)
        raise


def remake_working_copy(lease: Lease) -> None:
    """Decode the leased recording's original again, and save it as the working copy.

    A recording that was measured at another length, as from a damaged original, is checked again.
    """
    rows = Recording.objects.filter(pk=lease.job.subject)
    if recording := rows.first():
        with files.reading_verified(recording.original_name, recording.sha256) as original:
            samples = decode(cast(BinaryIO, original.file), Rules().unlimited(), lease.extend)
        size = working_copies.save(recording, samples)
        if not rows.exists():
            files.delete(recording.working_name)
        elif not working_copies.fits(recording, size):
            _check_again(recording)
    lease.finish()


def store_results(campaign: Campaign, measured: Measured, search: fingerprint_index.Search) -> None:
    """Store measurements and flags, request the deep checks and settle credit.

    Call it under the campaign's lock, for rows that have their lengths and no earlier results.
    """
    recordings = [recording for recording, _ in measured]
    _store_figures(measured)
    campaign.refresh_from_db(fields=["rule_values"])
    rules = campaign.rules
    scheduling.request_deep_checks(recordings)
    copies = duplicates.flag_duplicates(search)
    Flag.objects.bulk_create(
        Flag(recording=recording, **vars(finding))
        for recording, result in measured
        for finding in imports.findings_of(
            result.measurements,
            rules,
            imported=bool(recording.source_id),
            is_read=recording.is_read,
        )
    )
    credit.settle(recordings + copies)


def store_measurements(recording: Recording, result: analysis.Analysis) -> None:
    """Store the lengths, figures and segments of a recording that has none, and flag nothing."""
    vars(recording).update(lengths_of(result))
    recording.save(update_fields=["duration_ms", "voiced_ms"])
    _store_figures([(recording, result)])


def lengths_of(result: analysis.Analysis) -> dict[str, int]:
    """Return the values of a recording's `duration_ms` and `voiced_ms` fields."""
    return {
        "duration_ms": round(result.measurements.duration_s * 1000),
        "voiced_ms": round(result.measurements.voiced_s * 1000),
    }


@transaction.atomic
def _check_again(recording: Recording) -> None:
    recording.campaign.lock()
    Job.objects.filter(kind=FAST_CHECK, subject=recording.pk).delete()
    scheduling.request_fast_check(recording)


def _analyse(recording: Recording, lease: Lease) -> analysis.Analysis | Refused:
    """Return the analysis of the original, or the reason why it has no usable audio."""
    limits = recording.campaign.rules
    if recording.source_id:
        limits = limits.for_imports()
    elif recording.duration_ms is not None:  # What was let in stays in.
        limits = limits.unlimited()
    try:
        with files.reading_verified(recording.original_name, recording.sha256) as original:
            work = partial(analysis.analyse, cast(BinaryIO, original.file), limits)
            return in_the_background(work, lease.extend, BEHIND_REQUESTS)
    except Refused as refusal:
        return refusal
    except ModelUnavailable as missing:
        raise Outage("model", str(missing)) from missing


@transaction.atomic
def _commit(
    recording: Recording,
    result: analysis.Analysis | Refused,
    search: fingerprint_index.Search | None,
    lease: Lease,
) -> None:
    """Finish the job and replace the recording's earlier results, in one transaction."""
    recording.campaign.lock()
    lease.finish()
    lengths = lengths_of(result) if isinstance(result, analysis.Analysis) else {}
    row = Recording.objects.filter(pk=recording.pk)
    if not row.update(checked_at=timezone.now(), sender="", **lengths):
        raise LeaseLost
    recording.flags.exclude(name__in=LASTING_FLAGS).delete()
    if isinstance(result, Refused):
        recording.flags.create(name=result.flag, holds=True, evidence={"reason": str(result)})
        credit.settle([recording])
        return
    assert search is not None
    # Under the lock, so that a take that was erased during this check is not missed.
    if not recording.source_id and erased_takes.matches_fingerprint(recording, result.fingerprint):
        duplicates.flag_resend(recording)
    vars(recording).update(lengths)
    Measurement.objects.filter(recording=recording).delete()
    recording.segments.all().delete()
    if recording.speaker_id and recording.sender:  # A small file can decode to a large one.
        rates.charge_bytes(recording.speaker_id, recording.sender, result.samples.nbytes)
    if recording.source_id:
        imports.clamp_stored_spans(recording, result.measurements.duration_s)
    store_results(recording.campaign, [(recording, result)], search)


def _store_figures(measured: Measured) -> None:
    Measurement.objects.bulk_create(
        Measurement(recording_id=recording.pk, figures=vars(result.measurements))
        for recording, result in measured
    )
    Segment.objects.bulk_create(
        Segment(recording_id=recording.pk, start_s=start, end_s=end)
        for recording, result in measured
        for start, end in result.segments
    )
