"""Builds a payee's statement, and the totals of pay that other pages show.

A statement has lines that add up to what was earned, and the payments made.
"""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Q, Sum
from django.utils.translation import gettext as _

from collector.campaigns.models import Campaign, Speaker, Team
from collector.campaigns.pay_rates import MINUTE_MS
from collector.payouts import detail_changes, details, payees
from collector.payouts.books import Books
from collector.payouts.detail_formats import banks_take
from collector.payouts.holds import CHANGED, UNHEARD, Reason, Waiting
from collector.payouts.ledger import State
from collector.payouts.models import Details, Payment, StaffMember, Work
from collector.payouts.money import (
    as_decimal,
    fee_sentence,
    format_amount,
    pay_sentence,
    work_sentence,
)
from collector.payouts.payees import Key, Payee, key_of
from collector.recordings.models import Recording

Status = Recording.Status
TRANSCRIPT_STATES: dict[str, str] = {
    Work.State.EARNED: "verified",
    Work.State.SUBMITTED: "not yet checked",
    Work.State.RETURNED: "sent back",
    Work.State.REDONE: "redone by someone else",
}


@dataclass(frozen=True)
class MoneyOwed:
    """A campaign's totals of pay."""

    owed: Decimal  # Not yet in a batch.
    in_flight: Decimal  # Approved or sent.
    paid: Decimal
    overpaid: Decimal  # Sent or paid beyond what is earned.
    overpaid_payees: int
    unheard: int  # Speakers who wait to be heard.
    missing_details: int  # Payees who are owed, and whose details are missing or have failed.
    changed_details: int = 0  # Payees whose change of details waits for a decision.


@dataclass(frozen=True)
class Earnings:
    """One payee's totals, where earned + adjustment = paid + in_flight + owed."""

    earned: Decimal
    adjustment: Decimal
    paid: Decimal
    in_flight: Decimal
    owed: Decimal
    has_details: bool  # Given, and not failed.


@dataclass(frozen=True)
class Line:
    """One line of a statement: a take, a fee, work at one rate, or a sum that tops them up."""

    label: str
    amount: Decimal
    note: str = ""
    recording: str | None = None
    received_at: datetime | None = None
    credited_ms: int | None = None
    # What it moved the total by, in whole seconds, so that the rows add up as they are shown.
    shown_ms: int = 0
    is_read: bool = False


@dataclass(frozen=True)
class Statement:
    """All that a payee's page shows of their pay."""

    payee: Payee
    earnings: Earnings
    lines: list[Line]
    payments: list[Payment]
    details: Details | None
    reasons: list[Reason]
    change: Details | None  # Proposed, and not yet decided.

    @property
    def name_may_fail(self) -> bool:
        """Whether the holder's name was given before names were checked, and breaks the rule.

        It is still paid to, since some banks do take it.
        """
        currency = self.payee.campaign.currency
        return bool(self.details and not banks_take(self.details.holder, currency))

    @property
    def claim_reference(self) -> str | None:
        return payees.claim_reference(self.payee)

    @property
    def waiting(self) -> list[str]:
        """The reasons for waiting, in the payee's words and language, without repeats."""
        return list(dict.fromkeys(_(reason.payee_message) for reason in self.reasons))

    @property
    def summary(self) -> str:
        """What is owed, on its way and paid, and what is needed of the payee."""
        sums, currency = self.earnings, self.payee.campaign.currency
        # What is only approved is checked again before it leaves, so it is no promise yet.
        sent = sum((it.amount for it in self.payments if it.state == State.SENT), Decimal(0))
        owed = max(sums.earned - sums.paid - sent, Decimal(0))
        parts = [
            (sums.paid, _("You have been paid %s.")),
            (sent, _("%s is on its way to you.")),
            (owed, _("You are owed %s.")),
        ]
        said = [text % format_amount(amount, currency) for amount, text in parts if amount]
        if sums.owed and not sums.has_details:
            said.append(_("Give your payment details, so that you can be paid."))
        return " ".join(said)

    @property
    def rates(self) -> str:
        """What the payee's terms pay."""
        if isinstance(self.payee, StaffMember):
            return work_sentence(self.payee.campaign)
        terms, currency = self.payee.terms, self.payee.campaign.currency
        if isinstance(self.payee, Team):
            return fee_sentence(terms, currency)
        return pay_sentence(terms, currency, reads=any(line.is_read for line in self.lines))

    @property
    def can_give_up(self) -> bool:
        """Whether some of the money that has not been sent rests on erased speech."""
        unsent = self.earnings.owed or any(it.state == State.APPROVED for it in self.payments)
        return isinstance(self.payee, Speaker) and bool(self.payee.kept_ms and unsent)


def statement_of(payee: Payee) -> Statement:
    """Build a payee's statement. A merged speaker gets their survivor's."""
    payee = payees.person(payee)
    books, key = Books(payee.campaign, payee), key_of(payee)
    waiting = Waiting(books)
    if isinstance(payee, Speaker):
        lines = _speaker_lines(books, payee)
    elif isinstance(payee, Team):
        lines = _volunteer_lines(waiting, payee)
    else:
        lines = _staff_lines(books)
    payments = books.rows(Payment).exclude(state=State.CANCELLED)
    return Statement(
        payee,
        earnings(books, key),
        lines,
        list(payments.select_related("batch", "details").order_by("pk")),
        details.current(payee),
        waiting.reasons_of(key),
        detail_changes.proposed_by_key([key]).get(key),
    )


def earnings_of(payee: Payee) -> Earnings:
    """Return the totals of a volunteer, or of a whole person over their merged speakers."""
    return earnings(Books(payee.campaign, payee), key_of(payee))


def earnings(books: Books, key: Key) -> Earnings:
    in_flight, paid = _ledger_sums(books)
    return Earnings(
        earned=as_decimal(books.earned.get(key, 0)),
        adjustment=as_decimal(books.adjustment(key)),
        paid=paid,
        in_flight=in_flight,
        owed=as_decimal(books.owed.get(key, 0)),
        has_details=key in books.with_details(failed=False),
    )


def money_owed(campaign: Campaign) -> MoneyOwed:
    return totals(Waiting(Books(campaign)))


def totals(waiting: Waiting) -> MoneyOwed:
    books = waiting.books
    missing = books.owed.keys() - books.with_details(failed=False)
    owed, overpaid = (as_decimal(sum(it.values())) for it in (books.owed, books.overpaid))
    counts = (len(books.overpaid), len(waiting.held_for(UNHEARD)), len(missing))
    return MoneyOwed(owed, *_ledger_sums(books), overpaid, *counts, len(waiting.held_for(CHANGED)))


def _ledger_sums(books: Books) -> tuple[Decimal, Decimal]:
    """Return the sums that are in flight and paid."""
    sums = books.rows(Payment).aggregate(
        in_flight=Sum("hundredths", filter=Q(state__in=Payment.IN_FLIGHT), default=0),
        paid=Sum("hundredths", filter=Q(state=State.PAID), default=0),
    )
    return as_decimal(sums["in_flight"]), as_decimal(sums["paid"])


def _speaker_lines(books: Books, speaker: Speaker) -> list[Line]:
    """Return a line for each take, then for erased speech or a settlement that adds to them.

    Each take is worth what it added, so the one that passed a threshold carries the sum for it.
    """
    rates = books.rates[speaker.terms_id]
    notes: dict[str, str] = {
        Status.PENDING: _("Being checked"),
        Status.HELD: _("Waiting for a person"),
        Status.REJECTED: _("Not accepted"),
        Status.ACCEPTED: _("Another recording counts for this one"),
    }
    takes = Recording.objects.filter(speaker__in=books.speakers).order_by("pk")
    rows = takes.values_list(
        "uuid", "received_at", "status", "credited_ms", "voiced_ms", "is_read", "stimulus"
    )
    counted = {stimulus for _uuid, _at, _status, ms, *_more, stimulus in rows if ms and stimulus}
    kept_ms = max((ms for _pk, ms, _terms, _team in books.qualified), default=0)
    lines, so_far_ms, so_far = [], 0, 0
    for number, row in enumerate(rows, 1):
        uuid, received_at, status, credited_ms, voiced_ms, is_read, stimulus = row
        note = "" if credited_ms else notes[status]
        if is_read and 0 < credited_ms < (voiced_ms or 0):
            note = _("Read aloud, so only a part counts")
        elif is_read and status == Status.ACCEPTED and not credited_ms and stimulus not in counted:
            note = _("Read aloud, so it does not count")
        if so_far_ms < rates.required_ms <= so_far_ms + credited_ms:
            note = _("Finished with this one")
        shown_ms = ((so_far_ms + credited_ms) // 1000 - so_far_ms // 1000) * 1000
        so_far_ms += credited_ms
        added = rates.for_speech(so_far_ms) - so_far if credited_ms else 0
        so_far += added
        label = _("Recording %d") % number
        take = (str(uuid), received_at, credited_ms, shown_ms, is_read)
        lines.append(Line(label, as_decimal(added), note, *take))
    if (kept := rates.for_speech(kept_ms) if kept_ms else 0) > so_far:
        lines.append(Line(_("Earned with erased recordings"), as_decimal(kept - so_far)))
        so_far = kept
    if (settled := books.settled.get(speaker.pk, 0)) > so_far:
        lines.append(Line(_("Settled by the organiser"), as_decimal(settled - so_far)))
    return lines


def _volunteer_lines(waiting: Waiting, team: Team) -> list[Line]:
    """Return a line for each recruit's fee and the bonus. A volunteer sees only names and fees."""
    rates, recruits = waiting.books.team_rates[team.pk], waiting.books.recruits[team.pk]
    payable, waits = set(waiting.payable_recruits[team.pk]), _("Waits for a check")
    speakers = Speaker.objects.filter(pk__in=recruits).only("name").order_by("pk")
    lines = [
        Line(it.name or it.pseudonym, as_decimal(rates.fee), "" if it.pk in payable else waits)
        for it in speakers
    ]
    if bonus := rates.for_team(len(recruits)) - rates.fee * len(recruits):
        note = "" if len(payable) >= rates.team_size else waits
        lines.append(Line(_("Bonus for a full team"), as_decimal(bonus), note))
    return lines


def _staff_lines(books: Books) -> list[Line]:
    """Return a line for each kind of work at each rate. Unverified transcripts add nothing yet."""
    lines, currency = [], books.campaign.currency
    tallies = books.tallies.order_by("state", "pk")
    for tally in sorted(tallies, key=lambda it: Work.Kind.values.index(it.kind)):
        rate, amount = format_amount(as_decimal(tally.rate), currency), as_decimal(tally.hundredths)
        label, note = tally.get_kind_display(), f"{tally.count:,} at {rate} each"
        if tally.kind == Work.Kind.TRANSCRIPT:
            minutes = f"{tally.ms / MINUTE_MS:,.2f} minutes"
            label += f" {TRANSCRIPT_STATES[tally.state]}"
            note = f"{tally.count:,}, with {minutes} at {rate} a minute"
            if tally.state in (Work.State.SUBMITTED, Work.State.RETURNED):
                note += f": {format_amount(amount, currency)} once verified"
        elif tally.state != Work.State.EARNED:
            label, note = f"{label}, then undone", f"{tally.count:,}"
        lines.append(Line(label, amount if tally.state == Work.State.EARNED else Decimal(0), note))
    return lines
