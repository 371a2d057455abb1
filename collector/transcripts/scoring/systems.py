"""Adds and removes the systems that a campaign compares, and runs those that are models.

A model transcribes the clips that it was added for, a batch to a job.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, Q

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.core.refusals import Conflict, Refusal, TooLarge
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.recognisers import catalogue
from collector.transcripts.gold_clips import Passage
from collector.transcripts.jobs import SCORE_MODEL
from collector.transcripts.personal_words import mask_of
from collector.transcripts.scoring import error_counts, model_runs, outputs, references
from collector.transcripts.scoring.models import Against, Output, System
from collector.transcripts.scoring.references import Basis
from qc.files import InputError
from qc.scoring import texts
from qc.scoring.formats import Unreadable
from qc.speech import server, transformers_model
from qc.speech.whisper.store import HUB_NAME
from qc.weights import ModelUnavailable

MAX_SYSTEMS, MAX_NAME, MAX_BYTES = 12, 200, 60 * 10**6


def read(upload: UploadedFile) -> bytes:
    if (upload.size or 0) > MAX_BYTES:
        raise TooLarge("too_large", f"The file is over {MAX_BYTES // 10**6} MB.")
    return upload.read()


def add_file(
    campaign: Campaign, user: User, name: str, data: bytes, file_name: str = "The file"
) -> tuple[int, list[str]]:
    """Add a system from a file of its output.

    Return how many recordings it has text for, and the ids that were not kept.
    """
    try:
        matched = outputs.match(campaign, texts.parse(file_name, data))
    except (InputError, Unreadable) as error:
        raise Refusal("invalid", str(error)) from error
    with_text = Q(draft__kind__in=[Against.IMPORTED, Against.CAPTIONS])
    in_gold = Q(pk__in=campaign.gold_sets.values("clips__recording"))
    scorable = campaign.recordings.filter(Q(transcript__isnull=False) | with_text | in_gold)
    with transaction.atomic():
        system = _add(campaign, user, name, kind=System.Kind.FILE, version=1)
        if not (kept := matched.stretches.keys() & set(scorable.values_list("pk", flat=True))):
            raise Refusal("no_match", f"No recording in {file_name} has text to score against.")
        _store(
            system,
            (
                Output(system=system, recording_id=pk, **stretch._asdict())
                for pk in kept
                for stretch in matched.stretches[pk]
            ),
        )
    return len(kept), [*matched.unknown, *(it for pk, it in matched.ids.items() if pk not in kept)]


def offered_models(campaign: Campaign) -> list[str]:
    """Return the campaign's trained models, and the recogniser that drafts for it."""
    drafting = catalogue.in_use(campaign).values()
    return list(dict.fromkeys([*catalogue.trained_names(campaign), *drafting]))


def add_model(basis: Basis, user: User, model: str) -> None:
    """Add a recogniser, and queue it to transcribe these clips."""
    campaign, source = basis.campaign, model.removeprefix(transformers_model.PREFIX)
    # A relative path can look like a hub name, and a worker would look for it somewhere else.
    is_on_hub = HUB_NAME.fullmatch(source) and not Path(source).is_dir()
    is_offered = model in (server.NAME, *offered_models(campaign))
    if not (is_on_hub or is_offered or Path(source).is_absolute()):
        known = ", ".join(catalogue.trained_names(campaign))
        trained = f", a trained model ({known})" if known else ""
        advice = f"Give a hub name such as openai/whisper-small{trained}, or a folder's full path."
        raise Refusal("invalid", advice)
    references.check_model(basis, model)
    narrowed = [
        basis.against * (not basis.is_verified),
        basis.split,
        basis.gold_set,
        basis.language,
    ]
    on = ", ".join(map(str, filter(None, narrowed)))
    name, fields = f"{model} on {on}" if on else model, {"model": model, **basis.scope}
    with transaction.atomic():
        queue_transcription(_add(campaign, user, name, kind=System.Kind.MODEL, **fields))


@transaction.atomic
def remove(system: System, user: User) -> None:
    campaign = system.campaign
    campaign.lock()
    campaign.score_reports.all().delete()
    audit_log.record(
        campaign, user, audit_log.Kind.CAMPAIGN, f'Removed the system "{system.name}".'
    )
    system.delete()


@transaction.atomic
def queue_transcription(system: System) -> None:
    """Queue the model's next batch, and clear its last error."""
    system.campaign.lock()
    System.objects.filter(pk=system.pk).update(error="")
    queue.enqueue_next(SCORE_MODEL, system.pk)


def transcribe_batch(lease: Lease) -> None:
    """Transcribe one batch for the job's system, and queue the next.

    Each batch joins the back of the queue, so that new takes are checked in between.
    """
    found = System.objects.filter(pk=lease.job.subject)
    if not (system := found.first()):
        return lease.abandon()
    batch, heard, error = untranscribed(system)[: model_runs.BATCH], {}, ""
    try:
        if batch:
            is_first = not system.outputs.exists()
            heard = model_runs.transcribe(
                system.campaign, system.model, batch, lease.extend, is_first
            )
    except ModelUnavailable as missing:
        error = str(missing)
    with transaction.atomic():
        system.campaign.lock()
        lease.finish()
        if not found.update(error=error) or error:
            return
        still = system.campaign.recordings.filter(pk__in={clip.recording for clip in heard})
        present = set(still.values_list("pk", flat=True))
        _store(
            system,
            (
                Output(system=system, recording_id=pk, start_ms=start, end_ms=end, **it._asdict())
                for (pk, start, end), it in heard.items()
                if pk in present
            ),
        )
        if len(batch) == model_runs.BATCH:
            queue_transcription(system)
        else:
            found.update(version=F("version") + 1)


def untranscribed(system: System) -> list[Passage]:
    """Return the clips that a model was added for and has not heard yet."""
    heard = set(system.outputs.values_list("recording", "start_ms", "end_ms"))
    wanted = references.passages(references.basis_of(system.campaign, system))
    return [clip for clip in wanted if clip not in heard]


def _store(system: System, made: Iterable[Output]) -> None:
    """Store a system's texts, without the words that are marked as personal. Hold the lock."""
    marked = system.campaign.transcripts.filter(personal__isnull=False).values_list("pk", flat=True)
    rows = defaultdict(list)
    for row in made:
        rows[row.recording_id].append(row)
    for pk in rows.keys() & set(marked):
        if mask := mask_of(pk):
            rows[pk] = outputs.masked(mask, rows[pk])
    Output.objects.bulk_create((row for own in rows.values() for row in own), batch_size=1000)


def _add(campaign: Campaign, user: User, name: str, **fields: Any) -> System:
    campaign.lock()
    error_counts.draft_system(campaign)
    if campaign.systems.filter(name=name).exists():
        raise Conflict("taken", f'There is already a system called "{name}".')
    if campaign.systems.count() > MAX_SYSTEMS:
        raise Refusal("too_many", f"A campaign keeps {MAX_SYSTEMS} systems. Remove one first.")
    audit_log.record(
        campaign, user, audit_log.Kind.CAMPAIGN, f'Added the system "{name}" for scoring.'
    )
    return campaign.systems.create(name=name, **fields)
