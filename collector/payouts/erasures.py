"""Earned pay stands when its speech is erased, unless that speech could not yet be trusted."""

from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Speaker
from collector.checks.deep import groups
from collector.payouts import forgetting, reasons
from collector.payouts.books import Books
from collector.payouts.models import LostMatch
from collector.recordings import credit, kept
from collector.recordings.models import KeptCredit, Recording


def keep_pay(person: Speaker, takes: Sequence[Recording]) -> None:
    """Call it under the campaign's lock, before the takes and their checks go."""
    books = Books(person.campaign, person)
    if not books.earned and not books.committed:
        kept.fold_in(takes, in_doubt=False)
        return

    def applies(*doubts: reasons.Reason) -> bool:
        return any(person.pk in set(doubt.find(books)) for doubt in doubts)

    found = applies(reasons.SPEECH, reasons.VOICE)
    if person.qualified_at and any(take.credited_ms for take in takes):
        kept.note_credit(person, in_doubt=applies(reasons.UNCHECKED, reasons.DEEP))
    kept.fold_in(takes, in_doubt=found)
    if found:
        _hold_their_matches(person)


def _hold_their_matches(person: Speaker) -> None:
    """Or someone with two profiles could be paid on one, erase it, and be paid on the other."""
    for group in groups.open_groups(person.campaign):
        if person.pk in group.people:
            others = group.people - {person.pk}
            LostMatch.objects.bulk_create(
                (LostMatch(campaign=person.campaign, speaker_id=pk) for pk in others),
                ignore_conflicts=True,
            )


def trust(speaker: Speaker) -> None:
    KeptCredit.objects.filter(speaker__in=speaker.same_person()).update(in_doubt=False)
    credit.settle_speaker(speaker)


@transaction.atomic
def refuse(speaker: Speaker, user: User) -> None:
    """Erased speech that was in doubt earns nothing after all."""
    speaker.campaign.lock()
    speaker.refresh_from_db()
    doubted = KeptCredit.objects.filter(speaker__in=speaker.same_person(), in_doubt=True)
    if doubted.update(erased_ms=0, in_doubt=False):
        credit.settle_speaker(speaker)
        forgetting.forget_details(speaker)
        summary = f"Refused paying {speaker} for speech that was erased while in doubt."
        audit.record(speaker.campaign, user, audit.Kind.PAYMENT, summary, speaker)
