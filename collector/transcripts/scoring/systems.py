"""Adds and removes the systems that a campaign compares, and runs those that are models.

A Whisper model transcribes the verified recordings, a batch to a job.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.checks.working_copies import load_clip
from collector.core.refusals import Conflict, Refusal
from collector.jobs import queue
from collector.jobs.background import in_the_background
from collector.jobs.leases import Lease
from collector.transcripts.jobs import SCORE_MODEL
from collector.transcripts.models import GoldSet
from collector.transcripts.personal_words import mask_of
from collector.transcripts.scoring import error_counts, references
from collector.transcripts.scoring.models import Output, System
from qc.files import InputError
from qc.files.text import decode
from qc.scoring.formats import Unreadable
from qc.speech.transcription import transcribe
from qc.speech.whisper.store import HUB_NAME
from qc.weights import ModelUnavailable

BATCH = 8
MAX_SYSTEMS, MAX_BYTES = 12, 60 * 10**6


def add_file(campaign: Campaign, user: User, name: str, data: bytes) -> tuple[int, list[str]]:
    """Add a system from a file of "id text" lines.

    Return how many recordings it has text for, and the ids that were not kept.
    """
    handed_out = campaign.transcripts.values_list("pk", flat=True)
    try:
        texts, others = references.texts_by_recording(
            "The file", decode("The file", data), set(handed_out)
        )
    except (InputError, Unreadable) as error:
        raise Refusal("invalid", str(error)) from error
    with transaction.atomic():
        system = _add(campaign, user, name, kind=System.Kind.FILE, version=1)
        kept = texts.keys() & set(handed_out.all())  # Again, now that nothing can be withdrawn.
        _store_texts(system, {pk: texts[pk] for pk in kept})
    return len(kept), others


@transaction.atomic
def add_model(campaign: Campaign, user: User, model: str, gold_set: GoldSet | None) -> None:
    """Add a Whisper model by its hub name, and queue it to transcribe."""
    # A relative path can look like a hub name, and the loader would take the folder.
    if not HUB_NAME.fullmatch(model) or Path(model).is_dir():
        raise Refusal("invalid", "Give a hub name, such as openai/whisper-small.")
    name = f"{model} on {gold_set.name}" if gold_set else model
    fields = {"kind": System.Kind.WHISPER, "model": model, "gold_set": gold_set}
    queue_transcription(_add(campaign, user, name, **fields))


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
    pks, texts, error = list(untranscribed(system).values_list("pk", flat=True)[:BATCH]), {}, ""
    try:
        if pks:
            texts = transcribe_recordings(system.campaign, system.model, pks, lease.extend)
    except ModelUnavailable as missing:
        error = str(missing)
    with transaction.atomic():
        system.campaign.lock()
        lease.finish()
        if not found.update(error=error) or error:
            return
        present = system.campaign.recordings.filter(pk__in=texts).values_list("pk", flat=True)
        _store_texts(system, {pk: texts[pk] for pk in present})
        if len(pks) == BATCH:
            queue_transcription(system)
        else:
            found.update(version=F("version") + 1)


def transcribe_recordings(
    campaign: Campaign, model: str, pks: list[int], progress: Callable[[], None]
) -> dict[int, str]:
    """Return the model's text for each recording, calling `progress` while it works."""
    recordings = list(campaign.recordings.filter(pk__in=pks).select_related("measurement"))
    clips, language = [load_clip(each) for each in recordings], campaign.language
    results = in_the_background(lambda tick: transcribe(clips, model, language, tick), progress)
    return {each.pk: result.text for each, result in zip(recordings, results, strict=True)}


def untranscribed(system: System) -> references.Transcripts:
    """Return the verified transcripts that the system has no text for yet."""
    wanted = references.verified(system.campaign, system.gold_set)
    return wanted.exclude(pk__in=system.outputs.values("recording"))


def _store_texts(system: System, texts: dict[int, str]) -> None:
    """Store a system's texts, without the words that are marked as personal."""
    marked = system.campaign.transcripts.filter(personal__isnull=False).values_list("pk", flat=True)
    for pk in texts.keys() & set(marked):
        if mask := mask_of(pk):
            texts[pk] = mask.text(texts[pk])
    made = (Output(system=system, recording_id=pk, text=text) for pk, text in texts.items())
    Output.objects.bulk_create(made, batch_size=1000, ignore_conflicts=True)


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
