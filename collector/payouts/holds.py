"""Splits what is owed into pay that is ready for a batch and pay that has to wait.

`REASONS`, at the end, is the one list of reasons for waiting. Each finds the payees that it applies
to, and some carry an override with which a coordinator lets the pay go out anyway.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_noop as _

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker, Team
from collector.checks import scheduling, voice_groups
from collector.core.refusals import Conflict, Refusal
from collector.payouts import payees
from collector.payouts.books import Books
from collector.payouts.models import Cover, Details, ErasedCopy, LostMatch, Payment, Settlement
from collector.payouts.money import as_decimal
from collector.payouts.payees import Key, Payee
from collector.recordings import credit, speaker_flags
from collector.recordings.models import KeptCredit, Recording
from collector.review.reviewer import unindexed_campaign_filter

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


class HoldTotal(NamedTuple):
    """The number of payees who wait for one reason, and the sum that they are owed."""

    reason: Reason
    payees: int
    amount: Decimal


class Waiting:
    """The holds on one set of books: who waits and why, and what is ready."""

    def __init__(self, books: Books, excused: Mapping[Reason, set[Key]] | None = None) -> None:
        self.books, self._excused = books, excused or {}
        self._found: dict[str, set[Key]] = {}

    def held_for(self, reason: Reason) -> set[Key]:
        """Return those whose pay, or whose volunteer's fee, waits for this reason.

        One can wait for several.
        """
        owed = self.books.owed
        if reason is FEES:
            return {key for key, due in self.payable_fees.items() if max(due, 0) < owed.get(key, 0)}
        return self._find(reason) & (self.books.at_stake if reason.doubts_speech else owed.keys())

    @cached_property
    def by_reason(self) -> dict[Reason, set[Key]]:
        return {reason: self.held_for(reason) for reason in REASONS.values()}

    def amounts(self, reason: Reason, keys: Iterable[Key]) -> dict[Key, int]:
        """Return how much waits for each of these payees. Only fees can wait in part."""
        owed, free = self.books.owed, self.payable_fees if reason is FEES else {}
        return {key: owed.get(key, 0) - max(free.get(key, 0), 0) for key in keys}

    def totals(self) -> list[HoldTotal]:
        """Return a total for each reason that holds anyone."""
        return [
            HoldTotal(reason, len(keys), as_decimal(sum(self.amounts(reason, keys).values())))
            for reason, keys in self.by_reason.items()
            if keys
        ]

    def reasons_of(self, key: Key) -> list[Reason]:
        """Return the reasons why this payee's own pay waits."""
        if key not in self.books.owed:
            return []
        return [reason for reason, keys in self.by_reason.items() if key in keys]

    @cached_property
    def payable_recruits(self) -> dict[int, list[int]]:
        """For each team, the recruits whose speech is not in doubt or whose fee is committed."""
        if not self.books.recruits:
            return {}
        in_doubt = set().union(*(self._find(it) for it in REASONS.values() if it.doubts_speech))
        in_doubt -= self.books.claims.committed
        return {
            team: [it for it in recruits if it not in in_doubt]
            for team, recruits in self.books.recruits.items()
        }

    @cached_property
    def payable_fees(self) -> dict[Key, int]:
        """Each volunteer's fees for payable recruits, less what is already committed."""
        rates, committed = self.books.team_rates, self.books.committed
        return {
            -team: rates[team].for_team(len(recruits)) - committed.get(-team, 0)
            for team, recruits in self.payable_recruits.items()
        }

    @cached_property
    def ready(self) -> dict[Key, int]:
        """The sum that can be approved now for each payee who has no hold."""
        waits = set().union(*(keys for it, keys in self.by_reason.items() if it is not FEES))
        free = {key: self.payable_fees.get(key, due) for key, due in self.books.owed.items()}
        return {key: due for key, due in free.items() if due > 0 and key not in waits}

    def _find(self, reason: Reason) -> set[Key]:
        """Return all to whom the reason applies, owed or not. Each reason is looked up once."""
        if reason.name not in self._found:
            excused = self._excused.get(reason, set())
            self._found[reason.name] = set(reason.find(self.books)) - excused
        return self._found[reason.name]


@transaction.atomic
def allow(payee: Payee, reason_name: str, user: User) -> None:
    """Overrule one reason why this payee waits, and log it."""
    reason = REASONS.get(reason_name)
    if reason is None or reason.override is None:
        names = ", ".join(name for name, it in REASONS.items() if it.override)
        raise Refusal("invalid", f"Only these reasons can be overruled: {names}.")
    payee.campaign.lock()
    books, who = Books(payee.campaign, payee), payees.pseudonym(payee)
    if payees.key_of(payee) not in reason.find(books):
        raise Conflict("not_waiting", f"{who} is not waiting for that reason any more.")
    reason.override.apply(books, payee)
    speaker = payee if isinstance(payee, Speaker) else None
    summary = f"Allowed paying {who} in spite of: {reason.label.lower()}."
    audit_log.record(payee.campaign, user, audit_log.Kind.PAYMENT, summary, speaker)


@transaction.atomic
def waive_deep_checks(campaign: Campaign, user: User) -> None:
    """Let every speaker be paid before their deep checks finish, until their next take."""
    campaign.lock()
    scheduling.waive_deep_checks(campaign.speakers.all())
    summary = "Allowed paying everyone whose deep checks are unfinished."
    audit_log.record(campaign, user, audit_log.Kind.PAYMENT, summary)


def sharers(books: Books) -> dict[Key, set[Key]]:
    """Map each payee whose account is shared, and not yet allowed, to all who gave that account.

    An account counts whether it is given now or was used for an earlier payment.
    """
    rows = Details.objects.filter(campaign=books.campaign)
    repeated = rows.values("keyed_hash").annotate(times=Count("pk")).filter(times__gt=1)
    accounts = (books.rows(Details) if books.only else repeated).values("keyed_hash")
    rows = rows.filter(keyed_hash__in=accounts).exclude(current=False, failed=True)
    holders: dict[str, set[Key]] = defaultdict(set)
    unallowed: dict[Key, str] = {}
    for speaker, team, account, current, allowed in rows.values_list(
        "speaker", "team", "keyed_hash", "current", "sharing_allowed"
    ):
        own = speaker or -team
        holders[account].add(books.survivors.get(own, own))
        if current and not allowed:
            unallowed[own] = account
    return {key: holders[it] for key, it in unallowed.items() if len(holders[it]) > 1}


def in_short_teams(books: Books) -> set[Key]:
    """Return the qualified people whose terms wait for a team that is not yet full.

    Someone with no team has none to wait for, and a settlement ends the wait.
    """
    if isinstance(books.only, Team):
        return set()
    people = books.qualified
    waiting = {terms for terms, rates in books.rates.items() if rates.waits_for_team}
    bound = {pk: team for pk, _, terms, team in people if terms in waiting and team}
    if not bound:
        return set()
    counts = books.qualified_in_team
    short = {team for team, rates in books.team_rates.items() if counts[team] < rates.team_size}
    return {pk for pk, team in bound.items() if team in short} - books.settled.keys()


def _unchecked(books: Books) -> set[Key]:
    """Return those with an unchecked take, and all who have sent one since a take that is queued.

    Theirs may turn out to be a copy of it. A take whose check is stuck holds only its owner.
    """
    takes = Recording.objects.filter(source=None).exclude(speaker=None)
    pending = takes.filter(campaign=books.campaign, status=Recording.Status.PENDING)
    owners = dict(pending.values_list("pk", "speaker"))
    speakers = {*owners.values(), *scheduling.awaiting_copy_search(books.campaign)}
    if owners:
        stuck = scheduling.stuck_fast_checks(books.campaign).values_list("subject", flat=True)
        if oldest := min(owners.keys() - set(stuck), default=0):
            since = takes.filter(
                unindexed_campaign_filter("campaign", books.campaign), pk__gt=oldest
            )
            speakers.update(since.values_list("speaker", flat=True).distinct())
    return _people(books, speakers)


def _undecided_copies(books: Books) -> set[Key]:
    held = books.campaign.recordings.filter(status=Recording.Status.HELD, source=None)
    return _people(books, held.filter(flags__name="duplicate").values_list("speaker", flat=True))


def _unheard(books: Books) -> set[Key]:
    """Return those for whom over a quarter of the speech to be paid for is unheard.

    Speech that is paid for already cannot make up for it. Where only a volunteer's fee is at stake,
    all of the speaker's credit counts.
    """
    percent = books.campaign.listen_percent
    if not percent:
        return set()
    whole = Books(books.campaign) if isinstance(books.only, Team) else books
    people = whole.speakers.filter(credited_ms__gt=F("heard_ms"))
    found = set()
    for pk, terms, to_pay_ms, heard_ms in people.values_list(
        "pk", "terms", "credited_ms", "heard_ms"
    ):
        unheard_ms = to_pay_ms - heard_ms
        if pk in whole.committed and pk in whole.owed:
            to_pay_ms -= whole.rates[terms].credit_for(whole.committed[pk])
        if unheard_ms * 4 > to_pay_ms and (percent >= 100 or _lot(pk) < percent):
            found.add(pk)
    return found


def _lot(person: int) -> int:
    """Return a person's fixed number under 100. It is keyed, so no speaker can work theirs out."""
    return int.from_bytes(salted_hmac("listening", str(person), algorithm="sha256").digest()) % 100


def _paid_while_merged(books: Books) -> set[Key]:
    """Return those who were unmerged from someone who is left with more than they earned.

    Paying them now would pay for the same speech twice.
    """
    covers = Cover.objects.filter(
        payment__campaign=books.campaign, payment__team=None, allowed=False
    ).exclude(payment__state__in=Payment.VOID)
    person = books.survivors.get
    pairs = [
        (person(speaker, speaker), person(survivor, survivor))
        for speaker, survivor in covers.values_list("speaker", "survivor")
    ]
    parted = [(one, former) for one, former in pairs if one != former and one in books.owed]
    whole = Books(books.campaign) if books.only else books
    return {one for one, former in parted if whole.adjustment(former)}


def _paused(books: Books) -> set[Key]:
    speakers = books.speakers.filter(paused_at__isnull=False)
    return _people(books, speakers.values_list("pk", flat=True))


def _flagged_speech(books: Books) -> set[Key]:
    return _people(books, speaker_flags.flagged_speakers(books.campaign))


def _matched_voices(books: Books) -> set[Key]:
    return set(voice_groups.matched_people(books.campaign))


def _awaiting_deep_checks(books: Books) -> set[Key]:
    return _people(books, scheduling.awaited_speakers(books.campaign))


def _erased_undecided(books: Books) -> set[Key]:
    """Return those whose pay or fee rests on erased speech that no coordinator has allowed."""
    people = books.speakers.filter(kept_ms__gt=F("kept_sure_ms"))
    found = set()
    for pk, terms, kept_ms, *sure in people.values_list(
        "pk", "terms", "kept_ms", "kept_sure_ms", "credited_ms"
    ):
        rates, sure_ms = books.rates[terms], max(sure)
        if sure_ms < rates.required_ms or rates.for_speech(sure_ms) < rates.for_speech(kept_ms):
            found.add(pk)
    return found


def _marked_by(model: type[LostMatch | ErasedCopy], books: Books) -> set[Key]:
    """Return those on whom an erasure left this mark, which a coordinator has not cleared."""
    speakers = model.objects.filter(campaign=books.campaign)
    return _people(books, speakers.values_list("speaker", flat=True))


def _settled_for_more(books: Books) -> set[Key]:
    """Return those who are paid by a settlement, and have less credit than it was agreed for."""
    if isinstance(books.only, Team):
        return set()
    rows = books.rows(Settlement).order_by("pk")
    latest = {row[0]: row[1:] for row in rows.values_list("speaker", "hundredths", "credited_ms")}
    if not latest:
        return set()
    now = {pk: rest for pk, *rest in books.speakers.values_list("pk", "terms", "credited_ms")}
    found = set()
    for speaker, (hundredths, agreed_ms) in latest.items():
        person = books.survivors.get(speaker, speaker)
        terms, credited_ms = now[person]
        if credited_ms < agreed_ms and books.rates[terms].for_speech(credited_ms) < hundredths:
            found.add(person)
    return found


def _people(books: Books, speakers: Iterable[int]) -> set[Key]:
    """Replace each merged speaker's id with their survivor's."""
    return {books.survivors.get(speaker, speaker) for speaker in speakers}


def _retry_details(books: Books, payee: Payee) -> None:
    books.rows(Details).filter(**payees.columns(payee)).update(failed=False)


def _allow_sharing(books: Books, payee: Payee) -> None:
    books.rows(Details).filter(current=True, **payees.columns(payee)).update(sharing_allowed=True)


def _trust_erased_speech(books: Books, payee: Payee) -> None:
    assert isinstance(payee, Speaker)  # `_erased_undecided` finds no volunteer.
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
)
FAILED = Reason(
    "failed",
    "Details failed",
    "Send each person their own link to correct them. If the fault was the bank’s, try again.",
    _("A payment to your details failed. Please correct them below."),
    lambda books: books.with_details(failed=True),
    override=Override("Try the same details again", _retry_details),
)
SHARED = Reason(
    "shared",
    "Shared details",
    "Several people gave this account. Families do that, but so does one person posing as many.",
    ORGANISER_MESSAGE,
    sharers,
    override=Override("Allow", _allow_sharing),
)
UNMERGED = Reason(
    "unmerged",
    "Paid while merged",
    "Their takes were paid for while they were merged into another speaker. "
    "Allow this only if that money did not reach them.",
    ORGANISER_MESSAGE,
    _paid_while_merged,
    override=Override("Pay them too", lambda books, _payee: books.rows(Cover).update(allowed=True)),
)
SHORT_TEAM = Reason(
    "team",
    "Team not full",
    "Their terms pay once the whole team has qualified. On closing, you can settle with them.",
    _("You are paid once your whole team has finished."),
    in_short_teams,
)
PAUSED = Reason(
    "paused",
    "Paused",
    "They are paid once you resume them.",
    ORGANISER_MESSAGE,
    _paused,
    doubts_speech=True,
)
UNCHECKED = Reason(
    "unchecked",
    "Takes not checked yet",
    "A take of theirs is unchecked, or an earlier one that theirs could be a copy of. "
    "If this lasts, look for stuck checks on the home page.",
    CHECKS_MESSAGE,
    _unchecked,
    doubts_speech=True,
)
COPY = Reason(
    "copy",
    "Sent a copy",
    "A take of theirs is held as a duplicate. Their pay waits until a reviewer has decided it.",
    CHECKS_MESSAGE,
    _undecided_copies,
    doubts_speech=True,
)
SPEECH = Reason(
    "speech",
    "Mostly flagged speech",
    "Most of their speech is off topic, repetitive, in another language or in another voice. "
    "Listen, then allow the pay, or reject the takes. Their credit stands meanwhile.",
    ORGANISER_MESSAGE,
    _flagged_speech,
    doubts_speech=True,
    override=Override("Allow", lambda books, _payee: speaker_flags.allow_speech(books.speakers)),
)
VOICE = Reason(
    "voice",
    "Voice matches another’s",
    "They sound like someone else in this campaign. Hear them side by side under Checks, "
    "then merge, dismiss or refuse.",
    ORGANISER_MESSAGE,
    _matched_voices,
    doubts_speech=True,
)
DEEP = Reason(
    "deep",
    "Deep checks unfinished",
    "What they said, and in whose voice, has not been checked yet. The home page says why, "
    "if the checks are stuck.",
    CHECKS_MESSAGE,
    _awaiting_deep_checks,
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
    _unheard,
    doubts_speech=True,
)
ERASED = Reason(
    "erased",
    "Erased their speech",
    "They earned this with speech that they then erased, so nobody can hear it now. "
    "Allow the pay, or refuse it on the speaker’s page. Decide any held takes of theirs too.",
    ORGANISER_MESSAGE,
    _erased_undecided,
    doubts_speech=True,
    override=Override("Pay for it", _trust_erased_speech),
)
LOST_MATCH = Reason(
    "lost-match",
    "Matched an erased voice",
    "They sounded like someone who had earned pay and has since erased recordings. "
    "Allow this unless you think that they are one person.",
    ORGANISER_MESSAGE,
    partial(_marked_by, LostMatch),
    doubts_speech=True,
    override=Override("Allow", lambda books, _payee: books.rows(LostMatch).delete()),
)
ERASED_COPY = Reason(
    "erased-copy",
    "Erased a copy",
    "They erased a take that was held as a duplicate, before a reviewer had decided it. "
    "Hear their other takes, then allow the pay or reject them.",
    ORGANISER_MESSAGE,
    partial(_marked_by, ErasedCopy),
    doubts_speech=True,
    override=Override("Allow", lambda books, _payee: books.rows(ErasedCopy).delete()),
)
SETTLED = Reason(
    "settled",
    "Less speech than was settled for",
    "Speech that you settled for has since been rejected or erased. Allow the same sum, "
    "or settle for another on their statement.",
    ORGANISER_MESSAGE,
    _settled_for_more,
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
        SHARED,
        UNMERGED,
        PAUSED,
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
