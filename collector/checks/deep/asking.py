"""Asks for deep checks and reports on them, without loading any model."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign
from collector.checks.deep import choices
from collector.checks.deep.models import SpeakerChecks
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.recordings.models import Origin, Recording

DEEP_CHECK, MATCH_VOICES = "deep_check", "match_voices"
UNDONE = [Job.State.WAITING, Job.State.RUNNING, Job.State.FAILED]
Stage = SpeakerChecks.Stage
BATCH = 500


@dataclass(frozen=True)
class Backlog:
    speakers: int
    because: list[str]


def request_checks(recordings: list[Recording]) -> None:
    """For measured recordings of one campaign, in a transaction, under its lock."""
    if recordings and not choices.chosen(recordings[0].campaign):
        recordings = _captioned(recordings)
    if not recordings:
        return
    campaign, subjects = recordings[0].campaign, [recording.pk for recording in recordings]
    # Whoever is checking one of these now loses their lease, and stores nothing.
    Job.objects.filter(kind=DEEP_CHECK, subject__in=subjects).delete()
    for imported in (False, True):  # Pay waits on a take's check, so it goes first.
        alike = [each.pk for each in recordings if bool(each.source_id) == imported]
        queue.enqueue_all(DEEP_CHECK, alike, lane="deep", gives_way=imported)
    # These rows are what pay waits on, and imports earn none.
    speakers = {each.speaker_id for each in recordings if each.speaker_id and not each.source_id}
    SpeakerChecks.objects.bulk_create(
        [SpeakerChecks(speaker_id=pk, campaign=campaign) for pk in speakers],
        update_conflicts=True,
        update_fields=["stage", "waived", "updated_at"],
        unique_fields=["speaker"],
    )


def _captioned(recordings: list[Recording]) -> list[Recording]:
    imports = [recording.pk for recording in recordings if recording.source_id]
    found = set(
        Origin.objects.filter(pk__in=imports).exclude(words=[]).values_list("pk", flat=True)
    )
    return [recording for recording in recordings if recording.pk in found]


@transaction.atomic
def run_again(campaign: Campaign, user: User) -> None:
    campaign.lock()
    queue.enqueue_next("check_again", campaign.pk, lane="slow")
    audit.record(campaign, user, audit.Kind.RULES, "Asked for the deep checks to run again")


def check_again(lease: Lease) -> None:
    campaign = Campaign.objects.get(pk=lease.job.subject)
    measured, after = campaign.recordings.exclude(duration_ms=None).order_by("pk"), 0
    while batch := list(measured.filter(pk__gt=after)[:BATCH]):
        lease.extend()
        after = batch[-1].pk
        with transaction.atomic():
            campaign.lock()
            request_checks(batch)
    lease.finish()


def unfinished(campaign: Campaign) -> QuerySet[SpeakerChecks]:
    checks = campaign.speaker_checks.filter(stage__in=[Stage.CHECKING, Stage.MATCHING])
    return checks if choices.chosen(campaign) else checks.none()


def count_unfinished(recordings: QuerySet[Recording]) -> int:
    jobs = Job.objects.filter(kind=DEEP_CHECK, subject=OuterRef("pk"), state__in=UNDONE)
    return recordings.filter(Exists(jobs)).count()


def troubled(campaign: Campaign) -> QuerySet[Job]:
    jobs = Job.objects.filter(lane="deep", state__in=UNDONE).exclude(error="")
    ours = Q(kind=DEEP_CHECK) & Q(Exists(campaign.recordings.filter(pk=OuterRef("subject"))))
    return jobs.filter(ours | Q(kind=MATCH_VOICES, subject=campaign.pk))


def backlog(campaign: Campaign) -> Backlog:
    waiting = unfinished(campaign).count()
    errors = troubled(campaign).values_list("error", flat=True)[:20] if waiting else []
    return Backlog(waiting, list(dict.fromkeys(errors))[:3])
