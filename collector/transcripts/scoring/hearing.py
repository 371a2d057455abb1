"""Has a Whisper model transcribe the verified recordings, a batch to a job."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import F

from collector.campaigns.models import Campaign
from collector.checks.deep.lane import clip_of
from collector.jobs import queue
from collector.jobs.background import in_the_background
from collector.jobs.leases import Lease
from collector.transcripts.scoring import references
from collector.transcripts.scoring.models import Output, System
from qc.speech.transcription import transcribe
from qc.weights import ModelUnavailable

KIND, BATCH = "score_model", 8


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
    queue.enqueue_next(KIND, system.pk, lane="deep")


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
