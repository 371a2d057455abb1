"""Adds and removes the systems that a campaign compares."""

from pathlib import Path
from typing import Any

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign
from collector.refusals import Conflict, Refusal
from collector.transcripts.models import GoldSet
from collector.transcripts.scoring import counting, hearing, outputs
from collector.transcripts.scoring.models import Output, System
from qc.scoring.reading import Unreadable
from qc.speech.whisper.store import HUB_NAME
from stimuli.report import InputError
from stimuli.text import decode

MAX_SYSTEMS, MAX_BYTES = 12, 60 * 10**6


def add_file(campaign: Campaign, user: User, name: str, data: bytes) -> tuple[int, list[str]]:
    """How many recordings it has text for, and the ids that were not kept."""
    handed_out = campaign.transcripts.values_list("pk", flat=True)
    try:
        texts, others = outputs.by_recording("The file", decode("The file", data), set(handed_out))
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
    hearing.ask(_add(campaign, user, name, **fields))


def _add(campaign: Campaign, user: User, name: str, **fields: Any) -> System:
    campaign.lock()
    counting.draft_of(campaign)
    if campaign.systems.filter(name=name).exists():
        raise Conflict("taken", f'There is already a system called "{name}".')
    if campaign.systems.count() > MAX_SYSTEMS:
        raise Refusal("too_many", f"A campaign keeps {MAX_SYSTEMS} systems. Remove one first.")
    audit.record(campaign, user, audit.Kind.CAMPAIGN, f'Added the system "{name}" for scoring.')
    return campaign.systems.create(name=name, **fields)


@transaction.atomic
def remove(system: System, user: User) -> None:
    campaign = system.campaign
    campaign.lock()
    campaign.score_reports.all().delete()
    audit.record(campaign, user, audit.Kind.CAMPAIGN, f'Removed the system "{system.name}".')
    system.delete()
