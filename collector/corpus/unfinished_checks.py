"""Finds the recordings that a check could still flag, and says whether waiting for it will help."""

from typing import NamedTuple

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from collector.campaigns.models import Campaign
from collector.checks.jobs import COPY_SEARCH, DEEP_CHECK, MATCH_VOICES
from collector.checks.scheduling import unfinished_jobs
from collector.jobs.heartbeats import live_workers
from collector.jobs.models import Job
from collector.recordings.models import Recording, SpeakerChecks


class Outlook(NamedTuple):
    """What a coordinator should know before a release is frozen."""

    waiting: int
    obstacles: list[str]
    unchecked: int  # Of the recordings that do not wait.


def waiting(campaign: Campaign) -> Q:
    """Match the contributors' takes whose copy search, deep checks or voice match are unfinished.

    A campaign that has switched its deep checks off does not wait for those that were queued.
    """
    kinds = [COPY_SEARCH, DEEP_CHECK] if campaign.deep_checks else [COPY_SEARCH]
    unfinished = has_unfinished(*kinds)
    # A search can hold any later take too. One that met an error keeps only its own waiting.
    if first := _searches(campaign).filter(error="").aggregate(first=Min("subject"))["first"]:
        unfinished |= Q(pk__gt=first)
    if _matching(campaign).exists():  # Its result decides who shares a split.
        unmatched = campaign.speaker_checks.filter(stage=SpeakerChecks.Stage.MATCHING)
        unfinished |= Q(speaker__in=unmatched.values("speaker"))
    return Q(unfinished, source=None)


def unchecked() -> Q:
    """Match the takes and imports whose deep check is unfinished, or that never had one."""
    return has_unfinished(DEEP_CHECK) | Q(estimate=None)


def outlook(campaign: Campaign) -> Outlook:
    """Say how the checks of all the campaign's accepted recordings stand."""
    accepted = campaign.recordings.filter(status=Recording.Status.ACCEPTED)
    takes = accepted.filter(waiting(campaign))
    counts = takes.aggregate(waiting=Count("pk"), unchecked=Count("pk", filter=unchecked()))
    return Outlook(
        counts["waiting"],
        obstacles(campaign, takes) if counts["waiting"] else [],
        accepted.filter(unchecked()).count() - counts["unchecked"],
    )


def obstacles(campaign: Campaign, takes: QuerySet[Recording]) -> list[str]:
    """Return a sentence for each reason why these waiting takes will not finish by themselves."""
    theirs = Exists(takes.filter(pk=OuterRef("subject")))
    awaited = [
        unfinished_jobs(COPY_SEARCH).filter(theirs),
        _searches(campaign).filter(error=""),
        _matching(campaign),
        *([unfinished_jobs(DEEP_CHECK).filter(theirs)] if campaign.deep_checks else []),
    ]
    workers, found = live_workers(), []
    for jobs in awaited:
        for lane in jobs.values_list("lane", flat=True)[:1]:
            if not workers[lane]:
                advice = "Start Batao with that lane in BATAO_LANES."
                found.append(f"No worker is running the {lane} lane. {advice}")
        stuck = jobs.exclude(error="").exclude(state=Job.State.RUNNING)
        for error in stuck.values_list("error", flat=True)[:1]:
            found.append(f"A check is stuck, and Home can try it again: {error}")
    return list(dict.fromkeys(found))


def has_unfinished(*kinds: str) -> Q:
    """Match the recordings that have an unfinished job of one of these kinds."""
    return Q(pk__in=unfinished_jobs(*kinds).values("subject"))


def _searches(campaign: Campaign) -> QuerySet[Job]:
    return unfinished_jobs(COPY_SEARCH).filter(
        Exists(campaign.recordings.filter(pk=OuterRef("subject")))
    )


def _matching(campaign: Campaign) -> QuerySet[Job]:
    jobs = unfinished_jobs(MATCH_VOICES).filter(subject=campaign.pk)
    return jobs if "same_voice" in campaign.deep_checks else jobs.none()
