"""Finds the recordings that a check could still flag, and says whether waiting for it will help."""

from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from collector.campaigns.models import Campaign
from collector.checks.jobs import COPY_SEARCH, DEEP_CHECK, MATCH_VOICES
from collector.checks.scheduling import UNFINISHED_STATES
from collector.jobs.heartbeats import live_workers
from collector.jobs.models import Job
from collector.recordings.models import Recording, SpeakerChecks


def waiting(campaign: Campaign) -> Q:
    """Match the contributors' takes whose copy search, deep checks or voice match are unfinished.

    A campaign that has switched its deep checks off does not wait for those that were queued.
    """
    unfinished = Q(has_unfinished(COPY_SEARCH))
    # A search can hold any later take too. One that met an error keeps only its own waiting.
    if first := _searches(campaign).filter(error="").aggregate(first=Min("subject"))["first"]:
        unfinished |= Q(pk__gt=first)
    if campaign.deep_checks:
        unfinished |= Q(has_unfinished(DEEP_CHECK))
    if _matching(campaign).exists():  # Its result decides who shares a split.
        unmatched = campaign.speaker_checks.filter(stage=SpeakerChecks.Stage.MATCHING)
        unfinished |= Q(Exists(unmatched.filter(speaker=OuterRef("speaker"))))
    return Q(unfinished, source=None)


def unchecked(campaign: Campaign) -> Q:
    """Match takes and imports whose checks are unfinished, or that never had a deep check."""
    return waiting(campaign) | Q(has_unfinished(DEEP_CHECK)) | Q(estimate=None)


def obstacles(campaign: Campaign, takes: QuerySet[Recording]) -> list[str]:
    """Return a sentence for each reason why these waiting takes will not finish by themselves."""
    theirs = takes.values("pk")
    awaited = [
        _jobs(COPY_SEARCH).filter(subject__in=theirs),
        _searches(campaign).filter(error=""),
        _matching(campaign),
        *([_jobs(DEEP_CHECK).filter(subject__in=theirs)] if campaign.deep_checks else []),
    ]
    lanes = {lane for jobs in awaited for lane in jobs.values_list("lane", flat=True).distinct()}
    workers = live_workers()
    found = [
        f"No worker is running the {lane} lane. Start Batao with that lane in BATAO_LANES."
        for lane in sorted(lanes)
        if not workers[lane]
    ]
    for jobs in awaited:
        if stuck := jobs.exclude(error="").exclude(state=Job.State.RUNNING).first():
            found.append(f"A check is stuck, and Home can try it again: {stuck.error}")
    return list(dict.fromkeys(found))


def has_unfinished(kind: str) -> Exists:
    """Match the recordings that have an unfinished job of this kind."""
    return Exists(
        Job.objects.filter(kind=kind, subject=OuterRef("pk"), state__in=UNFINISHED_STATES)
    )


def _jobs(kind: str) -> QuerySet[Job]:
    # Naming every lane lets the index answer, however many jobs are done.
    return Job.objects.filter(kind=kind, lane__in=Job.LANES, state__in=UNFINISHED_STATES)


def _searches(campaign: Campaign) -> QuerySet[Job]:
    return _jobs(COPY_SEARCH).filter(Exists(campaign.recordings.filter(pk=OuterRef("subject"))))


def _matching(campaign: Campaign) -> QuerySet[Job]:
    jobs = _jobs(MATCH_VOICES).filter(subject=campaign.pk)
    return jobs if "same_voice" in campaign.deep_checks else jobs.none()
