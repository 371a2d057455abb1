"""The job that measures a recording, flags it and settles its credit."""

import logging
from dataclasses import asdict
from functools import partial
from typing import BinaryIO, cast

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from collector.checks import duplicates, fingerprints
from collector.checks.deep import asking, choices
from collector.jobs.background import BEHIND_REQUESTS, in_the_background
from collector.jobs.leases import Lease, LeaseLost
from collector.limits import rates
from collector.recordings import credit, files
from collector.recordings.models import Flag, Measurement, Recording, Segment
from collector.refusals import Outage
from qc import rules
from qc.audio import analysis
from qc.audio.decode import Refused
from qc.audio.wav import wav_bytes
from qc.weights import ModelUnavailable

log = logging.getLogger(__name__)

# These come from elsewhere than a recording's own measurements, so a new check leaves them.
LASTING_FLAGS = ("late", "duplicate", *choices.FLAGS)


def warm_up() -> None:
    try:
        analysis.warm_up()
    except ModelUnavailable as missing:
        log.warning("Takes are stored, but wait to be checked. %s", missing)


def check(lease: Lease) -> None:
    recording = Recording.objects.select_related("campaign").filter(pk=lease.job.subject).first()
    if recording is None:
        lease.abandon()
        return
    result = _analyse(recording, lease)
    search = None
    if isinstance(result, analysis.Analysis):
        files.save(recording.working_name, ContentFile(wav_bytes(result.samples)))
        search = fingerprints.Search(recording, result.fingerprint)
    try:
        _commit(recording, result, search, lease)
    except LeaseLost:
        if not Recording.objects.filter(pk=recording.pk).exists():
            files.delete(recording.working_name)
        raise


def _analyse(recording: Recording, lease: Lease) -> analysis.Analysis | Refused:
    try:
        with files.reading(recording.original_name) as original:
            work = partial(
                analysis.analyse, cast(BinaryIO, original.file), recording.campaign.rules
            )
            return in_the_background(work, lease.extend, BEHIND_REQUESTS)
    except Refused as refusal:
        files.verify(recording.original_name, recording.sha256)
        return refusal
    except ModelUnavailable as missing:
        raise Outage("model", str(missing)) from missing


@transaction.atomic
def _commit(
    recording: Recording,
    result: analysis.Analysis | Refused,
    search: fingerprints.Search | None,
    lease: Lease,
) -> None:
    recording.campaign.lock()
    lease.finish()
    if not Recording.objects.filter(pk=recording.pk).update(checked_at=timezone.now(), sender=""):
        raise LeaseLost
    changed = [recording]
    if isinstance(result, Refused):
        found = [rules.Finding(result.flag, True, {"reason": str(result)})]
    else:
        store_measurements(recording, result)
        if recording.speaker_id and recording.sender:  # A small file can decode to a large one.
            rates.charge_bytes(recording.speaker_id, recording.sender, result.samples.nbytes)
        recording.campaign.refresh_from_db(fields=["rule_values"])
        found = rules.findings(result.measurements, recording.campaign.rules)
        asking.request_checks([recording])
    if search:
        changed += duplicates.flag_duplicates(recording, search)
    recording.flags.exclude(name__in=LASTING_FLAGS).delete()
    Flag.objects.bulk_create(Flag(recording=recording, **asdict(finding)) for finding in found)
    credit.settle(changed)


def store_measurements(recording: Recording, result: analysis.Analysis) -> None:
    recording.duration_ms = round(result.measurements.duration_s * 1000)
    recording.voiced_ms = round(result.measurements.voiced_s * 1000)
    recording.save(update_fields=["duration_ms", "voiced_ms"])
    Measurement(recording=recording, figures=asdict(result.measurements)).save()
    recording.segments.all().delete()
    Segment.objects.bulk_create(
        Segment(recording=recording, start_s=start, end_s=end) for start, end in result.segments
    )
