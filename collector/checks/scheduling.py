"""Queues checks and reports on their progress, without loading audio libraries or models.

It also decides which deep checks run on a recording: those that the campaign chose, within the
speaker's consent.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Language, Speaker
from collector.checks.jobs import (
    CHECK_AGAIN,
    COPY_SEARCH,
    DEEP_CHECK,
    FAST_CHECK,
    MATCH_VOICES,
    REDRAFT,
    REDRAFT_ALL,
    REDRAFT_LANGUAGE,
)
from collector.checks.models import Draft
from collector.core import sql
from collector.jobs import queue
from collector.jobs.lanes import DEEP, FAST, SLOW
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.recognisers import track_records
from collector.recordings.models import Origin, Recording, SpeakerChecks
from qc import flags

# Steps that a campaign does not choose by name.
TURNS, ALIGN = "turns", "captions_misfit"
UNFINISHED_STATES = [Job.State.WAITING, Job.State.RUNNING, Job.State.FAILED]
Stage = SpeakerChecks.Stage
BATCH = 500


@dataclass(frozen=True)
class Backlog:
    """The number of speakers who wait for deep checks, and a few errors that delay them."""

    speakers: int
    because: list[str]


def request_fast_check(recording: Recording) -> None:
    # An import can be hours long, and no speaker should wait behind it.
    queue.enqueue_all(FAST_CHECK, [recording.pk], lane=SLOW if recording.source_id else FAST)


def request_copy_searches(recordings: Iterable[Recording]) -> None:
    """Queue the search for changed copies of measured takes, replacing earlier jobs.

    Imports are left out: they earn nothing, and can be hours long.
    """
    if takes := [recording.pk for recording in recordings if not recording.source_id]:
        # A busy hour leaves thousands, and an erasure must not wait for them.
        queue.enqueue_all(COPY_SEARCH, takes, gives_way=True)


def request_deep_checks(recordings: list[Recording]) -> None:
    """Queue the deep checks of measured recordings of one campaign, replacing earlier jobs.

    Call it in a transaction, with their locks held. With every deep check switched off, only
    imports with captions to align are queued.
    """
    if recordings and not recordings[0].campaign.deep_checks:
        recordings = _captioned(recordings)
    if not recordings:
        return
    for imported in (False, True):  # Pay waits on a take's check, so it goes first.
        alike = [each.pk for each in recordings if bool(each.source_id) == imported]
        queue.enqueue_all(DEEP_CHECK, alike, gives_way=imported)
    # These rows are what pay waits on, and imports earn none.
    speakers = {each.speaker_id for each in recordings if each.speaker_id and not each.source_id}
    fresh = (recordings[0].campaign_id, Stage.CHECKING.value, timezone.now(), False, 0, 0, 0)
    sql.insert(
        "checks_speakerchecks (speaker_id, campaign_id, stage, updated_at, waived, "
        "allowed_ms, heard_female, heard_male)",
        [(pk, *fresh) for pk in speakers],
        "ON CONFLICT (speaker_id) DO UPDATE "
        "SET stage = excluded.stage, updated_at = excluded.updated_at, waived = excluded.waived",
    )


@transaction.atomic
def request_recheck(campaign: Campaign, user: User) -> None:
    """Queue the job that repeats all of a campaign's deep checks, and log who asked."""
    campaign.lock()
    track_records.forget(campaign)
    queue.enqueue_next(CHECK_AGAIN, campaign.pk)
    audit_log.record(campaign, user, audit_log.Kind.RULES, "Asked for the deep checks to run again")


def check_again(lease: Lease) -> None:
    """Queue the deep checks of every measured recording in the leased campaign."""
    campaign = Campaign.objects.get(pk=lease.job.subject)
    measured, after = campaign.recordings.exclude(duration_ms=None).order_by("pk"), 0
    while batch := list(measured.filter(pk__gt=after)[:BATCH]):
        lease.extend()
        after = batch[-1].pk
        with transaction.atomic():
            campaign.lock()
            request_deep_checks(batch)
    lease.finish()


def request_redrafts(campaign: Campaign, language: Language | None = None) -> None:
    """Queue a new draft of all that nobody has edited, or all in one language. Hold the lock."""
    track_records.forget(campaign, language)
    if language:
        queue.enqueue_next(REDRAFT_LANGUAGE, language.pk)
    else:
        queue.enqueue_next(REDRAFT_ALL, campaign.pk)


def redraftable(campaign: Campaign) -> QuerySet[Recording]:
    """Select the measured recordings that came with no text, and that no person has edited."""
    if "transcript" not in campaign.deep_checks:
        return campaign.recordings.none()
    with_text = Origin.objects.filter(Q(has_text=True) | ~Q(words=[]), pk=OuterRef("pk"))
    measured = campaign.recordings.filter(~Exists(with_text), duration_ms__isnull=False)
    by_machine = Q(draft=None) | Q(draft__kind=Draft.Kind.MACHINE)
    return measured.filter(by_machine, transcript__revisions=None)


def redrafts_left(campaign: Campaign) -> QuerySet[Job]:
    jobs = Job.objects.filter(kind=REDRAFT, lane=DEEP, state__in=UNFINISHED_STATES)
    return jobs.filter(Exists(campaign.recordings.filter(pk=OuterRef("subject"))))


def permitted_checks(recording: Recording) -> set[str]:
    """Return the names of the deep checks and steps that may run on this recording."""
    checks, consent = recording.campaign.deep_checks, recording.consent
    if not (consent and consent.allows_voice_comparison):
        checks -= flags.COMPARE_VOICES
    if not (consent and consent.allows_gender_check):
        checks -= {"gender_mismatch"}
    checks -= flags.NEED_OWN_WORDS if recording.is_read else {"misread"}
    if "second_voice" in checks:
        checks.add(TURNS)
    return _for_import(recording, checks) if recording.source_id else checks


def origin_of(recording: Recording) -> Origin:
    """Return what came with an import, or an empty Origin for a take."""
    return (recording.source_id and getattr(recording, "origin", None)) or Origin()


def unfinished_jobs(*kinds: str) -> QuerySet[Job]:
    # Naming every lane lets the index answer, however many jobs are done.
    return Job.objects.filter(kind__in=kinds, lane__in=Job.LANES, state__in=UNFINISHED_STATES)


def stuck_fast_checks(campaign: Campaign) -> QuerySet[Job]:
    """Return the fast checks and copy searches that failed, or wait after an error."""
    pending = campaign.recordings.filter(status=Recording.Status.PENDING)
    stuck = Q(state=Job.State.FAILED) | Q(state=Job.State.WAITING) & ~Q(error="")
    checks = Q(kind=FAST_CHECK, subject__in=pending.values("pk"))
    searches = Q(kind=COPY_SEARCH) & Q(Exists(campaign.recordings.filter(pk=OuterRef("subject"))))
    return unfinished_jobs(FAST_CHECK, COPY_SEARCH).filter(stuck, checks | searches)


def stuck_deep_checks(campaign: Campaign) -> QuerySet[Job]:
    """Return the campaign's unfinished deep checks and voice matching that met an error."""
    jobs = Job.objects.filter(lane=DEEP, state__in=UNFINISHED_STATES).exclude(error="")
    ours = Q(
        Exists(campaign.recordings.filter(pk=OuterRef("subject"))), kind__in=[DEEP_CHECK, REDRAFT]
    )
    return jobs.filter(ours | Q(kind=MATCH_VOICES, subject=campaign.pk))


def backlog(campaign: Campaign) -> Backlog:
    waiting = unfinished_speakers(campaign).count()
    errors = stuck_deep_checks(campaign).values_list("error", flat=True)[:20] if waiting else []
    return Backlog(waiting, list(dict.fromkeys(errors))[:3])


def unfinished_speakers(campaign: Campaign) -> QuerySet[SpeakerChecks]:
    """Return the progress rows of the speakers whose deep checks have not finished."""
    checks = campaign.speaker_checks.filter(stage__in=[Stage.CHECKING, Stage.MATCHING])
    return checks if campaign.deep_checks else checks.none()


def awaited_speakers(campaign: Campaign) -> Iterable[int]:
    """Return the ids of the speakers whose pay waits for their deep checks."""
    return unfinished_speakers(campaign).filter(waived=False).values_list("speaker", flat=True)


def awaiting_copy_search(campaign: Campaign) -> Iterable[int]:
    """Return the ids of the speakers with a take that an unfinished copy search could hold.

    A search can hold its own take or any later one. Once it has met an error, only its own
    speaker waits for it.
    """
    jobs = Job.objects.filter(kind=COPY_SEARCH, lane=SLOW, state__in=UNFINISHED_STATES)
    takes = campaign.recordings.filter(source=None).exclude(speaker=None)
    waiting = set(takes.filter(pk__in=jobs.values("subject")).values_list("speaker", flat=True))
    healthy = takes.filter(pk__in=jobs.filter(error="").values("subject"))
    if waiting and (since := healthy.aggregate(since=Min("pk"))["since"]):
        waiting.update(takes.filter(pk__gt=since).values_list("speaker", flat=True))
    return waiting


def waive_deep_checks(speakers: QuerySet[Speaker]) -> int:
    """Let these speakers be paid before their deep checks finish, and return how many.

    A new take ends the waiver. Whatever the checks find later still stops later pay.
    """
    return SpeakerChecks.objects.filter(speaker__in=speakers).update(waived=True)


def _captioned(recordings: list[Recording]) -> list[Recording]:
    imports = [recording.pk for recording in recordings if recording.source_id]
    found = set(
        Origin.objects.filter(pk__in=imports).exclude(words=[]).values_list("pk", flat=True)
    )
    return [recording for recording in recordings if recording.pk in found]


def _for_import(recording: Recording, checks: set[str]) -> set[str]:
    """Drop the checks that do not suit an import, and add the steps that its captions need."""
    origin = origin_of(recording)
    checks -= flags.COMPARE_VOICES
    if recording.speaker_id is None:  # Several voices are expected, on any subject.
        checks -= flags.NEED_KNOWN_SPEAKER
    if origin.words:
        checks |= {TURNS, ALIGN}
    if origin.has_text or origin.words:
        checks -= {"transcript", *flags.NEED_TRANSCRIPT}
    if origin.has_turns:
        checks -= {TURNS, "second_voice"}
    return checks
