"""A speaker leaves. All of theirs is erased, but for a blank row that the ledger needs."""

from django.db import transaction
from django.db.models import Case, CharField, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Consent, Speaker
from collector.checks.deep.asking import MATCH_VOICES
from collector.checks.deep.models import SpeakerChecks, VoiceMatch, VoicePrint
from collector.corpus import statistics, withdrawals
from collector.jobs import queue
from collector.payouts import forgetting
from collector.recordings.models import Flag, KeptCredit, Offer, Recording
from collector.workflows import deletion, departures, holders

BLANK: dict[str, object] = {
    "user": None,
    "joined_as": None,
    "join_key": None,
    "name": "",
    "birth_year": None,
    "birth_month": None,
    "gender": Speaker.Gender.UNDISCLOSED,
    "answers": {},
    "age_band": "",
    # Their id in a collection can be a name. The row's UUID keeps them from being imported again.
    "imported_as": Case(
        When(imported_as__isnull=False, then=Concat(Value("withdrawn:"), Cast("pk", CharField())))
    ),
    "last_take_at": None,
    "ran_out_at": None,
}


@transaction.atomic
def withdraw(speaker: Speaker, within: QuerySet[Speaker], coordinator: User | None = None) -> None:
    """Covers the speakers merged with this one, among those `within` the caller's reach."""
    campaign = speaker.campaign
    campaign.lock()
    speaker.refresh_from_db()
    leaving = list(within.filter(pk__in=speaker.same_person(), withdrawn_at=None))
    if not leaving:
        return
    deletion.erase(campaign, Recording.objects.filter(speaker__in=leaving))
    for one in leaving:
        withdrawals.forget_speaker(one)
        queue.enqueue(departures.NOTE_WITHDRAWAL, one.pk)
    statistics.forget(campaign)
    _erase_findings(leaving)
    Speaker.objects.filter(pk__in=[one.pk for one in leaving]).update(
        withdrawn_at=timezone.now(), **BLANK
    )
    _leave_team(speaker.same_person())
    forgetting.forget_details(speaker)
    holders.release(leaving, accounts_too=False)
    for one in leaving:
        summary = f"Withdrew {one}" if coordinator else f"{one} withdrew"
        audit.record(campaign, coordinator, audit.Kind.PEOPLE, summary, one)
    speaker.refresh_from_db()


@transaction.atomic
def withdraw_take(take: Recording, coordinator: User) -> None:
    deletion.delete_take(take)
    summary = f"Erased a take of {take.speaker}"
    audit.record(take.campaign, coordinator, audit.Kind.PEOPLE, summary, take.speaker)


def _erase_findings(leaving: list[Speaker]) -> None:
    if VoicePrint.objects.filter(speaker__in=leaving).delete()[0]:
        # A comparison that is running now has read their print, and may still store a match.
        queue.enqueue_next(MATCH_VOICES, leaving[0].campaign_id, lane="deep")
    VoiceMatch.objects.filter(Q(first__in=leaving) | Q(second__in=leaving)).delete()
    for model in (SpeakerChecks, Flag, Offer, Consent):
        model.objects.filter(speaker__in=leaving).delete()


def _leave_team(person: QuerySet[Speaker]) -> None:
    """They stay in it only where its volunteer may have earned a fee by them."""
    earned = KeptCredit.objects.filter(speaker__in=person).exists()
    if not earned and not person.filter(withdrawn_at=None).exists():
        person.update(team=None)
