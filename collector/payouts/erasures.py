"""Keeps earned pay when its speech is erased, and holds it if that speech was still in doubt."""

from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Speaker
from collector.checks import voice_groups
from collector.payouts import details, holds
from collector.payouts.books import Books
from collector.payouts.models import LostMatch
from collector.recordings import credit, kept_credit
from collector.recordings.models import KeptCredit, Recording


def keep_pay(person: Speaker, takes: Sequence[Recording]) -> None:
    """Record the credit that a person earned with takes that are about to be erased.

    Call it under the campaign's lock, before the takes and their checks go.
    """
    books = Books(person.campaign, person)
    if not books.earned and not books.committed:
        kept_credit.record_erasure(takes, in_doubt=False)
        return

    def applies(*reasons: holds.Reason) -> bool:
        return any(person.pk in set(reason.find(books)) for reason in reasons)

    flagged = applies(holds.SPEECH, holds.VOICE)
    if person.qualified_at and any(take.credited_ms for take in takes):
        kept_credit.record_credit(person, in_doubt=applies(holds.UNCHECKED, holds.DEEP))
    kept_credit.record_erasure(takes, in_doubt=flagged)
    if flagged:
        _hold_their_matches(person)


@transaction.atomic
def refuse_pay(speaker: Speaker, user: User) -> None:
    """Cancel the credit for speech that this person erased while it was in doubt."""
    speaker.campaign.lock()
    speaker.refresh_from_db()
    in_doubt = KeptCredit.objects.filter(speaker__in=speaker.same_person(), in_doubt=True)
    if in_doubt.update(erased_ms=0, in_doubt=False):
        credit.settle_speaker(speaker)
        details.forget_details(speaker)
        summary = f"Refused paying {speaker} for speech that was erased while in doubt."
        audit_log.record(speaker.campaign, user, audit_log.Kind.PAYMENT, summary, speaker)


def _hold_their_matches(person: Speaker) -> None:
    """Hold the pay of everyone whose voice matches this person's.

    Otherwise someone with two profiles could be paid on one, erase it, and be paid on the other.
    """
    for group in voice_groups.open_groups(person.campaign):
        if person.pk in group.people:
            others = group.people - {person.pk}
            LostMatch.objects.bulk_create(
                (LostMatch(campaign=person.campaign, speaker_id=pk) for pk in others),
                ignore_conflicts=True,
            )
