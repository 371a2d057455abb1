"""Measures a recording, flags it and settles its credit.

A check commits twice: the figures and the fingerprint, and after the search for copies, the flags
and the credit. Between the two the recording is still pending.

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
from collector.core import sql
from collector.core.columns import Columns
from collector.core.limits import rates
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.jobs.background import BEHIND_REQUESTS, in_the_background
from collector.jobs.leases import Lease, LeaseLost
from collector.recordings import credit
from collector.recordings.models import Flag, Measurement, Recording
from qc.audio import analysis
from qc.audio.decode import Refused, decode
from qc.flags import Stage, raised_by
from qc.rules import Rules
from qc.weights import ModelUnavailable

log = logging.getLogger(__name__)
# These come from elsewhere than a recording's own measurements, so a new check leaves them.
LASTING_FLAGS = raised_by(Stage.UPLOAD, Stage.FINGERPRINT, Stage.DEEP)
RECORDING = Columns(Recording, "take")
CAMPAIGN = Columns(Campaign, "campaign", "rule_values", "checks_off")
RECORDING_AND_CAMPAIGN = f"""
    SELECT {RECORDING}, {CAMPAIGN} FROM recordings_recording take
    JOIN campaigns_campaign campaign ON campaign.id = take.campaign_id WHERE take.id = %s
"""
Measured = Sequence[tuple[Recording, analysis.Analysis]]


def warm_up() -> None:
    """Load the fast lane's models ahead of the first take, or log that one is missing."""
    try:
        analysis.warm_up()
    except ModelUnavailable as missing:
        log.warning("Takes are stored, but wait to be checked. %s", missing)


def check(lease: Lease) -> None:
    """Analyse the leased recording, save its working copy and commit the results."""
    if not (found := sql.rows(RECORDING_AND_CAMPAIGN, lease.job.subject)):
        lease.abandon()
        return
    recording = RECORDING.first(found[0])
    recording.campaign = CAMPAIGN.last(found[0])
    result = _analyse(recording, lease)
    try:
        if isinstance(result, Refused):
            _reject(recording, result, lease)
            return
        working_copies.save(recording, result.samples)
        _index(recording, result, lease)
        copies = duplicates.find([(recording, result.fingerprint)])
        # After the search, which misses a take that was erased before it.
        is_copy = bool(copies) or _is_resend(recording, result)
        _commit(recording, result, copies if is_copy else None, lease)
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


def store_results(campaign: Campaign, measured: Measured) -> None:
    """Store and judge new recordings that have their lengths. Hold the campaign's lock alone."""
    prints = [(recording, result.fingerprint) for recording, result in measured]
    _store_figures(measured)
    fingerprint_index.add(prints)
    _judge(campaign, measured, duplicates.find(prints))


def store_measurements(recording: Recording, result: analysis.Analysis) -> None:
    """Store the lengths, figures and segments of a recording that has none, and flag nothing."""
    vars(recording).update(lengths_of(result))
    change = "UPDATE recordings_recording SET duration_ms = %s, voiced_ms = %s WHERE id = %s"
    sql.change(change, recording.duration_ms, recording.voiced_ms, recording.pk)
    _store_figures([(recording, result)])


def lengths_of(result: analysis.Analysis) -> dict[str, int]:
    """Return the values of a recording's `duration_ms` and `voiced_ms` fields."""
    return {
        "duration_ms": round(result.measurements.duration_s * 1000),
        "voiced_ms": round(result.measurements.voiced_s * 1000),
    }


@transaction.atomic
def _check_again(recording: Recording) -> None:
    recording.lock()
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
def _reject(recording: Recording, refusal: Refused, lease: Lease) -> None:
    recording.lock()
    _finish(recording, lease)
    recording.flags.create(name=refusal.flag, holds=True, evidence={"reason": str(refusal)})
    credit.settle([recording])


@transaction.atomic
def _index(recording: Recording, result: analysis.Analysis, lease: Lease) -> None:
    """Store a recording's figures and fingerprint, in place of any that it had."""
    recording.lock()
    lease.confirm()
    if recording.duration_ms is not None:
        Measurement.objects.filter(recording=recording).delete()
        recording.segments.all().delete()
        fingerprint_index.remove_fingerprint(recording)
    store_measurements(recording, result)
    if recording.source_id:
        imports.clamp_stored_spans(recording, result.measurements.duration_s)
    fingerprint_index.add([(recording, result.fingerprint)])


@transaction.atomic
def _commit(
    recording: Recording, result: analysis.Analysis, copies: duplicates.Copies | None, lease: Lease
) -> None:
    """Finish the job, and flag and settle the recording. With no `copies`, nobody else waits."""
    (recording if copies is None else recording.campaign).lock()
    _finish(recording, lease)
    # Again under the lock, since what the search found may have been erased by now.
    if copies is not None and _is_resend(recording, result):
        duplicates.flag_resend(recording)
    _judge(recording.campaign, [(recording, result)], copies or {})
    # A small file can decode to a large one. This comes last, as everyone at an address shares it.
    if recording.speaker_id and recording.sender:
        rates.charge_bytes(recording.speaker_id, recording.sender, result.samples.nbytes)


def _is_resend(recording: Recording, result: analysis.Analysis) -> bool:
    is_take = not recording.source_id
    return is_take and erased_takes.matches_fingerprint(recording, result.fingerprint)


def _finish(recording: Recording, lease: Lease) -> None:
    """End the lease, mark the recording as checked, and drop an earlier check's flags."""
    lease.finish()
    mark = "UPDATE recordings_recording SET checked_at = %s, sender = '' WHERE id = %s"
    if not sql.change(mark, timezone.now(), recording.pk):
        raise LeaseLost
    sql.change(
        "DELETE FROM recordings_flag "
        f"WHERE recording_id = %s AND name NOT IN ({sql.marks(LASTING_FLAGS)})",
        recording.pk,
        *LASTING_FLAGS,
    )


def _judge(campaign: Campaign, measured: Measured, copies: duplicates.Copies) -> None:
    """Flag measured recordings and their copies, queue their slower checks and settle credit."""
    recordings = [recording for recording, _ in measured]
    rules = campaign.latest_rules()
    scheduling.request_copy_searches(recordings)
    flagged = duplicates.flag_copies(copies)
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
    credit.settle(recordings + flagged)
    # Last, since it holds one of the rows that settling and deep results lock in order.
    scheduling.request_deep_checks(recordings)


def _store_figures(measured: Measured) -> None:
    figures = [(recording.pk, vars(result.measurements)) for recording, result in measured]
    sql.insert("recordings_measurement (recording_id, figures)", figures)
    spans = [(recording.pk, *span) for recording, result in measured for span in result.segments]
    sql.insert("recordings_segment (recording_id, start_s, end_s)", spans)
