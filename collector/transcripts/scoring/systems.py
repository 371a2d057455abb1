"""Adds and removes the systems that a campaign compares.

Has a Whisper model transcribe the verified recordings, a batch to a job.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.checks.deep_lane import clip_of
from collector.core.refusals import Conflict, Refusal
from collector.jobs import queue
from collector.jobs.background import in_the_background
from collector.jobs.leases import Lease
from collector.transcripts.jobs import SCORE_MODEL
from collector.transcripts.models import GoldSet
from collector.transcripts.scoring import error_counts, references
from collector.transcripts.scoring.models import Output, System
from qc.files import InputError
from qc.files.text import decode
from qc.scoring.formats import Unreadable
from qc.speech.transcription import transcribe
from qc.speech.whisper.store import HUB_NAME
from qc.weights import ModelUnavailable

BATCH = 8


def hear(
    campaign: Campaign, model: str, pks: list[int], beat: Callable[[], None]
) -> dict[int, str]:
    recordings = list(campaign.recordings.filter(pk__in=pks).select_related("measurement"))
    clips, language = [clip_of(each) for each in recordings], campaign.language
    heard = in_the_background(lambda progress: transcribe(clips, model, language, progress), beat)
    return {each.pk: said.text for each, said in zip(recordings, heard, strict=True)}


def unheard(system: System) -> references.Transcripts:
    wanted = references.verified(system.campaign, system.gold_set)
    return wanted.exclude(pk__in=system.outputs.values("recording"))


@transaction.atomic
def ask(system: System) -> None:
    system.campaign.lock()
    System.objects.filter(pk=system.pk).update(error="")
    queue.enqueue_next(SCORE_MODEL, system.pk)


def work_on(lease: Lease) -> None:
    """Each batch joins the back of the queue, so new takes are checked in between."""
    found = System.objects.filter(pk=lease.job.subject)
    if not (system := found.first()):
        return lease.abandon()
    pks, texts, error = list(unheard(system).values_list("pk", flat=True)[:BATCH]), {}, ""
    try:
        if pks:
            texts = hear(system.campaign, system.model, pks, lease.extend)
    except ModelUnavailable as missing:
        error = str(missing)
    with transaction.atomic():
        system.campaign.lock()
        lease.finish()
        if not found.update(error=error) or error:
            return
        present = system.campaign.recordings.filter(pk__in=texts).values_list("pk", flat=True)
        made = (Output(system=system, recording_id=pk, text=texts[pk]) for pk in present)
        Output.objects.bulk_create(made, ignore_conflicts=True)
        if len(pks) == BATCH:
            ask(system)
        else:
            found.update(version=F("version") + 1)


MAX_SYSTEMS, MAX_BYTES = 12, 60 * 10**6


def add_file(campaign: Campaign, user: User, name: str, data: bytes) -> tuple[int, list[str]]:
    """How many recordings it has text for, and the ids that were not kept."""
    handed_out = campaign.transcripts.values_list("pk", flat=True)
    try:
        texts, others = references.by_recording(
            "The file", decode("The file", data), set(handed_out)
        )
    except (InputError, Unreadable) as error:
        raise Refusal("invalid", str(error)) from error
    with transaction.atomic():
        system = _add(campaign, user, name, kind=System.Kind.FILE, version=1)
        kept = texts.keys() & set(handed_out.all())  # Again, now that nothing can be withdrawn.
        made = (Output(system=system, recording_id=pk, text=texts[pk]) for pk in kept)
        Output.objects.bulk_create(made, batch_size=1000)
    return len(kept), others


@transaction.atomic
def add_model(campaign: Campaign, user: User, model: str, gold_set: GoldSet | None) -> None:
    # A relative path can look like a hub name, and the loader would take the folder.
    if not HUB_NAME.fullmatch(model) or Path(model).is_dir():
        raise Refusal("invalid", "Give a hub name, such as openai/whisper-small.")
    name = f"{model} on {gold_set.name}" if gold_set else model
    fields = {"kind": System.Kind.WHISPER, "model": model, "gold_set": gold_set}
    ask(_add(campaign, user, name, **fields))


def _add(campaign: Campaign, user: User, name: str, **fields: Any) -> System:
    campaign.lock()
    error_counts.draft_of(campaign)
    if campaign.systems.filter(name=name).exists():
        raise Conflict("taken", f'There is already a system called "{name}".')
    if campaign.systems.count() > MAX_SYSTEMS:
        raise Refusal("too_many", f"A campaign keeps {MAX_SYSTEMS} systems. Remove one first.")
    audit_log.record(
        campaign, user, audit_log.Kind.CAMPAIGN, f'Added the system "{name}" for scoring.'
    )
    return campaign.systems.create(name=name, **fields)


@transaction.atomic
def remove(system: System, user: User) -> None:
    campaign = system.campaign
    campaign.lock()
    campaign.score_reports.all().delete()
    audit_log.record(
        campaign, user, audit_log.Kind.CAMPAIGN, f'Removed the system "{system.name}".'
    )
    system.delete()
