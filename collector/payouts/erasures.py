"""Keeps the claim to pay whose speech is erased, until it is paid, refused or given up."""

from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Speaker
from collector.checks import erased_takes, voice_groups
from collector.core.refusals import Conflict
from collector.payouts import details
from collector.payouts.books import Books
from collector.payouts.models import Claim, ErasedCopy, LostMatch, Payment
from collector.recordings import credit, kept_credit
from collector.recordings.models import Flag, KeptCredit, Recording


def keep_pay(person: Speaker, takes: Sequence[Recording]) -> None:
    """Record the credit that a person earned with takes that are about to be erased.

    Call it under the campaign's lock, before the takes and their checks go.
    """
    books = Books(person.campaign, person)
    has_earned = bool(books.earned or books.committed)
    if has_earned and person.qualified_at and any(take.credited_ms for take in takes):
        kept_credit.record_credit(person)
    kept_credit.record_erasure(takes)
    if has_earned:
        _hold_their_matches(person)
    held = [take for take in takes if take.status == Recording.Status.HELD]
    copies = Flag.objects.filter(recording__in=held, name="duplicate")
    for speaker in set(copies.values_list("recording__speaker", flat=True)):
        ErasedCopy.objects.get_or_create(campaign=person.campaign, speaker_id=speaker)


@transaction.atomic
def refuse_pay(speaker: Speaker, user: User) -> None:
    """Cancel the unpaid claim for erased speech that no coordinator has allowed."""
    if not _drop_claim(speaker, allowed_too=False):
        raise Conflict("no_claim", f"{speaker} has no unpaid claim for erased speech.")
    summary = f"Refused paying {speaker} for speech that was erased."
    audit_log.record(speaker.campaign, user, audit_log.Kind.PAYMENT, summary, speaker)


@transaction.atomic
def give_up_pay(speaker: Speaker) -> None:
    """Cancel a speaker's unpaid claim for erased speech at their wish, and erase its hashes."""
    if _drop_claim(speaker, allowed_too=True):
        summary = f"{speaker} gave up the unpaid money for speech that they erased."
        audit_log.record(speaker.campaign, None, audit_log.Kind.PAYMENT, summary, speaker)


def _drop_claim(speaker: Speaker, *, allowed_too: bool) -> bool:
    """Lower a person's kept credit to what has been paid for, and return whether it was more."""
    speaker.campaign.lock()
    speaker.refresh_from_db()
    person = speaker.merged_into or speaker
    books = Books(person.campaign, person)
    paid_ms = books.rates[person.terms_id].credit_for(books.gone_out.get(person.pk, 0))
    if not kept_credit.drop_erased(person, down_to_ms=paid_ms, allowed_too=allowed_too):
        return False
    credit.settle_speaker(person)
    still_claimed = KeptCredit.objects.filter(speaker__in=books.speakers, erased_ms__gt=0).exists()
    paid = person.pk in books.gone_out or _earned_a_sent_fee(books)
    erased_takes.forget_unpaid(person, paid=paid or still_claimed)
    details.forget_details(person)
    return True


def _earned_a_sent_fee(books: Books) -> bool:
    sent = Claim.objects.filter(
        payment__campaign=books.campaign, payment__state__in=Payment.GONE_OUT
    )
    members = set(books.speakers.values_list("pk", flat=True))
    return any(members.intersection(people) for people in sent.values_list("speakers", flat=True))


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
