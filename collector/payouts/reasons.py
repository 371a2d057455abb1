"""The one list of reasons why money that is owed is not in the next batch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.utils.translation import gettext_noop as _

from collector.payouts import doubts, sharing
from collector.payouts.books import Books
from collector.payouts.payees import Key

ORGANISER = _("The organiser has to check this before it is paid.")
CHECKS = _("This is paid once the recordings have been checked.")


@dataclass(frozen=True)
class Reason:
    name: str
    label: str
    advice: str  # For the coordinator.
    told: str  # For the payee, once translated. It gives away nothing about anyone else.
    find: Callable[[Books], Iterable[Key]]
    doubts_speech: bool = False  # Then the volunteer's fee for this speaker waits too.
    allow: str = ""  # The label of the button, if a coordinator can overrule it.


MISSING = Reason(
    "missing",
    "No payment details",
    "Send each person their own link, where they give their details. A link works for 14 days.",
    _("Give your payment details below, so that you can be paid."),
    lambda books: books.owed.keys() - books.with_details(),
)
FAILED = Reason(
    "failed",
    "Details failed",
    "Send each person their own link to correct them. If the fault was the bank’s, try again.",
    _("A payment to your details failed. Please correct them below."),
    lambda books: books.with_details(failed=True),
    allow="Try the same details again",
)
SHARED = Reason(
    "shared",
    "Shared details",
    "Several people gave this account. Families do that, but so does one person posing as many.",
    ORGANISER,
    sharing.sharers,
    allow="Allow",
)
UNMERGED = Reason(
    "unmerged",
    "Paid while merged",
    "Their takes were paid for while they were merged into another speaker. "
    "Allow this only if that money did not reach them.",
    ORGANISER,
    doubts.paid_while_merged,
    allow="Pay them too",
)
SHORT_TEAM = Reason(
    "team",
    "Team not full",
    "Their terms pay once the whole team has qualified. On closing, you can settle with them.",
    _("You are paid once your whole team has finished."),
    doubts.in_short_teams,
)
PAUSED = Reason(
    "paused",
    "Paused",
    "They are paid once you resume them.",
    ORGANISER,
    doubts.paused,
    doubts_speech=True,
)
UNCHECKED = Reason(
    "unchecked",
    "Takes not checked yet",
    "A take of theirs is unchecked, or an earlier one that theirs could be a copy of. "
    "If this lasts, look for stuck checks on the home page.",
    CHECKS,
    doubts.unchecked,
    doubts_speech=True,
)
SPEECH = Reason(
    "speech",
    "Mostly flagged speech",
    "Most of their speech is off topic, repetitive, in another language or in another voice. "
    "Listen, then allow the pay, or reject the takes. Their credit stands meanwhile.",
    ORGANISER,
    doubts.flagged_speech,
    doubts_speech=True,
    allow="Allow",
)
VOICE = Reason(
    "voice",
    "Voice matches another’s",
    "They sound like someone else in this campaign. Hear them side by side under Checks, "
    "then merge, dismiss or refuse.",
    ORGANISER,
    doubts.matched_voices,
    doubts_speech=True,
)
DEEP = Reason(
    "deep",
    "Deep checks unfinished",
    "What they said, and in whose voice, has not been checked yet. The home page says why, "
    "if the checks are stuck.",
    CHECKS,
    doubts.awaiting_deep_checks,
    doubts_speech=True,
    allow="Pay without waiting",
)
ERASED = Reason(
    "erased",
    "Erased while in doubt",
    "They erased speech that was in doubt or not yet fully checked, so nobody can hear it now. "
    "Allow the pay, or refuse it on the speaker’s page. Decide any held takes of theirs too.",
    ORGANISER,
    doubts.erased_in_doubt,
    doubts_speech=True,
    allow="Pay for it",
)
LOST_MATCH = Reason(
    "lost-match",
    "Matched an erased voice",
    "They sounded like someone who had earned pay and has since erased recordings. "
    "Allow this unless you think that they are one person.",
    ORGANISER,
    doubts.lost_matches,
    doubts_speech=True,
    allow="Allow",
)
# `Waiting` finds these volunteers, from the reasons that doubt a speaker's speech.
FEES = Reason(
    "fees",
    "Their speakers wait",
    "A volunteer's fee for a speaker waits while that speaker is paused, unchecked or in doubt.",
    CHECKS,
    lambda books: (),
)
REASONS = {
    reason.name: reason
    for reason in (
        MISSING,
        FAILED,
        SHARED,
        UNMERGED,
        PAUSED,
        UNCHECKED,
        SPEECH,
        VOICE,
        DEEP,
        ERASED,
        LOST_MATCH,
        SHORT_TEAM,
        FEES,
    )
}
