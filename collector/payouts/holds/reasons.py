"""Lists the reasons why pay waits: what each says, whom it finds, and how it is overruled.

`REASONS`, at the end, is the one list.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from django.utils.translation import gettext_noop as _

from collector.campaigns.models import Speaker
from collector.checks import scheduling
from collector.payouts import payees
from collector.payouts.books import Books
from collector.payouts.holds import finders
from collector.payouts.models import Cover, Details, ErasedCopy, LostMatch, Settlement, StaffMember
from collector.payouts.payees import Key, Payee
from collector.recordings import credit, speaker_flags
from collector.recordings.models import KeptCredit

ORGANISER_MESSAGE = _("The organiser has to check this before it is paid.")
CHECKS_MESSAGE = _("This is paid once the recordings have been checked.")


class Override(NamedTuple):
    """A coordinator's way to overrule a reason."""

    label: str  # Of the button.
    apply: Callable[[Books, Payee], object]  # Gets the payee's own books, under the lock.


@dataclass(frozen=True)
class Reason:
    """One reason why pay that is owed stays out of the next batch."""

    name: str
    label: str
    advice: str  # For the coordinator.
    payee_message: str  # Translated when shown. It gives away nothing about anyone else.
    find: Callable[[Books], Iterable[Key]]
    doubts_speech: bool = False  # Then the volunteer's fee for this speaker waits too.
    override: Override | None = None
    for_staff: bool = False  # It can apply to a transcriber or a reviewer too.

    def applies_to(self, books: Books) -> set[Key]:
        """Return all in these books to whom it applies, whether or not they are owed."""
        if isinstance(books.only, StaffMember) and not self.for_staff:
            return set()
        return set(self.find(books))


def _retry_details(books: Books, payee: Payee) -> None:
    books.rows(Details).filter(**payees.columns(payee)).update(failed=False)


def _allow_sharing(books: Books, payee: Payee) -> None:
    books.rows(Details).filter(current=True, **payees.columns(payee)).update(sharing_allowed=True)


def _trust_erased_speech(books: Books, payee: Payee) -> None:
    assert isinstance(payee, Speaker)  # `finders.erased_undecided` finds no volunteer.
    KeptCredit.objects.filter(speaker__in=payee.same_person()).update(in_doubt=False)
    credit.settle_speaker(payee)


def _confirm_settlement(books: Books, payee: Payee) -> None:
    credited_ms = books.speakers.values_list("credited_ms", flat=True).get(pk=payees.key_of(payee))
    books.rows(Settlement).update(credited_ms=credited_ms)


MISSING = Reason(
    "missing",
    "No payment details",
    "Send each person their own link, where they give their details. A link works for 14 days.",
    _("Give your payment details below, so that you can be paid."),
    lambda books: books.owed.keys() - books.with_details(),
    for_staff=True,
)
FAILED = Reason(
    "failed",
    "Details failed",
    "Send each person their own link to correct them. If the fault was the bank’s, try again.",
    _("A payment to your details failed. Please correct them below."),
    lambda books: books.with_details(failed=True),
    override=Override("Try the same details again", _retry_details),
    for_staff=True,
)
CHANGED = Reason(
    "changed",
    "Details changed",
    "Someone gave new details without proving the old number, and may only have had this person’s "
    "phone or link. Ask the person yourself which account is theirs.",
    ORGANISER_MESSAGE,
    finders.with_proposed_details,
    for_staff=True,
)
DISPLACED = Reason(
    "displaced",
    "Merged, with other details",
    "On signing in, someone said that another speaker on the phone was also them, and that speaker "
    "had given another account. If they are two people, undo the merge on that speaker’s page.",
    ORGANISER_MESSAGE,
    finders.displaced_details,
    override=Override(
        "They are one person", lambda books, _payee: books.rows(Details).update(displaced=False)
    ),
)
SHARED = Reason(
    "shared",
    "Shared details",
    "Several people gave this account. Families do that, but so does one person posing as many.",
    ORGANISER_MESSAGE,
    finders.sharers,
    override=Override("Allow", _allow_sharing),
    for_staff=True,
)
UNMERGED = Reason(
    "unmerged",
    "Paid while merged",
    "Their takes were paid for while they were merged into another speaker. "
    "Allow this only if that money did not reach them.",
    ORGANISER_MESSAGE,
    finders.paid_while_merged,
    override=Override("Pay them too", lambda books, _payee: books.rows(Cover).update(allowed=True)),
)
SHORT_TEAM = Reason(
    "team",
    "Team not full",
    "Their terms pay once the whole team has qualified. On closing, you can settle with them.",
    _("You are paid once your whole team has finished."),
    finders.in_short_teams,
)
PAUSED = Reason(
    "paused",
    "Paused",
    "They are paid once you resume them.",
    ORGANISER_MESSAGE,
    finders.paused,
    doubts_speech=True,
)
HELD = Reason(
    "held",
    "Work in doubt",
    "A coordinator held the pay of these transcribers and reviewers. Their earnings stand.",
    ORGANISER_MESSAGE,
    finders.held_staff,
    override=Override(
        "Release",
        lambda _books, payee: StaffMember.objects.filter(pk=payee.pk).update(is_held=False),
    ),
    for_staff=True,
)
UNCHECKED = Reason(
    "unchecked",
    "Takes not checked yet",
    "A take of theirs is unchecked, or an earlier one that theirs could be a copy of. "
    "If this lasts, look for stuck checks on the home page.",
    CHECKS_MESSAGE,
    finders.unchecked,
    doubts_speech=True,
)
COPY = Reason(
    "copy",
    "Sent a copy",
    "A take of theirs is held as a duplicate. Their pay waits until a reviewer has decided it.",
    CHECKS_MESSAGE,
    finders.undecided_copies,
    doubts_speech=True,
)
SPEECH = Reason(
    "speech",
    "Mostly flagged speech",
    "Most of their speech is off topic, repetitive, in another language or in another voice. "
    "Listen, then allow the pay, or reject the takes. Their credit stands meanwhile.",
    ORGANISER_MESSAGE,
    finders.flagged_speech,
    doubts_speech=True,
    override=Override("Allow", lambda books, _payee: speaker_flags.allow_speech(books.speakers)),
)
VOICE = Reason(
    "voice",
    "Voice matches another’s",
    "They sound like someone else in this campaign. Hear them side by side under Checks, "
    "then merge, dismiss or refuse.",
    ORGANISER_MESSAGE,
    finders.matched_voices,
    doubts_speech=True,
)
DEEP = Reason(
    "deep",
    "Deep checks unfinished",
    "What they said, and in whose voice, has not been checked yet. The home page says why, "
    "if the checks are stuck.",
    CHECKS_MESSAGE,
    finders.awaiting_deep_checks,
    doubts_speech=True,
    override=Override(
        "Pay without waiting", lambda books, _payee: scheduling.waive_deep_checks(books.speakers)
    ),
)
UNHEARD = Reason(
    "unheard",
    "Not heard yet",
    "A reviewer hears two short excerpts of each speaker before they are paid, and again when much "
    "of their speech is new.",
    CHECKS_MESSAGE,
    finders.unheard,
    doubts_speech=True,
)
ERASED = Reason(
    "erased",
    "Erased their speech",
    "They earned this with speech that they then erased, so nobody can hear it now. "
    "Allow the pay, or refuse it on the speaker’s page. Decide any held takes of theirs too.",
    ORGANISER_MESSAGE,
    finders.erased_undecided,
    doubts_speech=True,
    override=Override("Pay for it", _trust_erased_speech),
)
LOST_MATCH = Reason(
    "lost-match",
    "Matched an erased voice",
    "They sounded like someone who had earned pay and has since erased recordings. "
    "Allow this unless you think that they are one person.",
    ORGANISER_MESSAGE,
    partial(finders.marked_by, LostMatch),
    doubts_speech=True,
    override=Override("Allow", lambda books, _payee: books.rows(LostMatch).delete()),
)
ERASED_COPY = Reason(
    "erased-copy",
    "Erased a copy",
    "They erased a take that was held as a duplicate, before a reviewer had decided it. "
    "Hear their other takes, then allow the pay or reject them.",
    ORGANISER_MESSAGE,
    partial(finders.marked_by, ErasedCopy),
    doubts_speech=True,
    override=Override("Allow", lambda books, _payee: books.rows(ErasedCopy).delete()),
)
SETTLED = Reason(
    "settled",
    "Less speech than was settled for",
    "Speech that you settled for has since been rejected or erased. Allow the same sum, "
    "or settle for another on their statement.",
    ORGANISER_MESSAGE,
    finders.settled_for_more,
    override=Override("Pay the same sum", _confirm_settlement),
)
# `Waiting` finds these volunteers, from the reasons that doubt a speaker's speech.
FEES = Reason(
    "fees",
    "Their speakers wait",
    "A volunteer's fee for a speaker waits while that speaker is unheard, paused or in doubt.",
    _("The fee for a speaker is paid once their recordings have been checked."),
    lambda books: (),
)
REASONS = {
    reason.name: reason
    for reason in (
        MISSING,
        FAILED,
        CHANGED,
        DISPLACED,
        SHARED,
        UNMERGED,
        PAUSED,
        HELD,
        UNCHECKED,
        COPY,
        SPEECH,
        VOICE,
        DEEP,
        UNHEARD,
        ERASED,
        ERASED_COPY,
        LOST_MATCH,
        SETTLED,
        SHORT_TEAM,
        FEES,
    )
}
