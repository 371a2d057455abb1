"""What must hold after any history, worked out from rows and not by the code under test."""

import csv
import io
from collections import Counter
from decimal import Decimal

from collector.campaigns.models import Speaker
from collector.payouts import statements
from collector.payouts.books import Books
from collector.payouts.holds import Waiting
from collector.payouts.models import Claim, Details, Entry, Payment
from collector.recordings.models import Recording


class Erasures:
    """What qualified people had when they erased takes, as the test itself saw it."""

    def __init__(self):
        self.moments, self.last_status = [], {}

    def before_erasing(self, person, takes):
        own = Recording.objects.filter(speaker__in=person.same_person(), credited_ms__gt=0)
        credits = list(own.values_list("pk", "speaker", "credited_ms"))
        qualified = sum(ms for *_, ms in credits) >= person.terms.required_ms
        if qualified and any(take.credited_ms for take in takes):
            self.moments.append(credits)
        self.last_status |= {take.pk: take.status for take in takes}

    def most_ms(self, person):
        if not self.moments:
            return 0
        members = set(person.same_person().values_list("pk", flat=True))
        status = self.last_status | dict(Recording.objects.values_list("pk", "status"))
        return max(
            sum(ms for pk, speaker, ms in moment if speaker in members and status[pk] != "rejected")
            for moment in self.moments
        )


def entitlement(person, erasures):
    takes = Recording.objects.filter(speaker__in=person.same_person(), status="accepted")
    longest = {}
    for stimulus, voiced_ms in takes.values_list("stimulus", "voiced_ms"):
        longest[stimulus] = max(voiced_ms, longest.get(stimulus, 0))
    seconds = Decimal(max(sum(longest.values()), erasures.most_ms(person))) / 1000
    return max(pay_under(it.own_terms or it.terms, seconds) for it in person.same_person())


def pay_under(terms, seconds):
    if seconds < terms.required_s:
        return 0
    extra = (seconds - terms.required_s) // 60 * terms.extra_minute_pay
    return terms.qualifying_pay + min(extra, terms.extra_pay_cap)


def standing(**whose):
    return Payment.objects.filter(**whose).exclude(state__in=["failed", "cancelled"])


def given(**whose):
    return sum(it.amount for it in standing(**whose))


def nobody_in_it_is_overpaid(batch, erasures):
    for payment in batch.payments.exclude(speaker=None):
        person = payment.speaker
        assert person.merged_into is None
        assert given(speaker__in=person.same_person()) == entitlement(person, erasures)


def the_file_pays_only_what_is_earned(content, erasures, passed):
    """Each row, with all that went out before, is within what its payee has earned right now."""
    for row in csv.DictReader(io.StringIO(content.decode())):
        payment = Payment.objects.get(pk=row["reference"].removeprefix("PAY"))
        assert (payment.state, payment.amount) == ("sent", Decimal(row["amount"]))
        whose = {"team": payment.team} if payment.team else {"speaker": payment.speaker}
        assert row["account"] == Details.objects.get(current=True, **whose).number
        assert not Details.objects.filter(proposed=True, **whose).exists()
        if person := payment.speaker:
            assert (person.merged_into, person.paused_at) == (None, None)
            earned = entitlement(person, erasures)
            whose = {"speaker__in": person.same_person()}
            credited = set(Recording.objects.filter(credited_ms__gt=0, **whose))
            if passed is not None:
                heard, whole = (
                    sum(it.credited_ms for it in takes) for takes in (credited & passed, credited)
                )
                out = given(state__in=["sent", "paid"], **whose)
                assert (
                    4 * heard >= 3 * whole or pay_under(person.terms, Decimal(heard) / 1000) >= out
                )
        else:
            earned = statements.earnings_of(payment.team).earned
        assert given(state__in=["sent", "paid"], **whose) <= earned


def each_fee_is_paid_once(teams, arrived_twice):
    """A payment that failed, was made again and then did arrive is beyond Batao's control."""
    claims = Claim.objects.exclude(payment__in=arrived_twice)
    claimed = {
        team: [pk for it in claims.filter(payment__in=standing(team=team)) for pk in it.speakers]
        for team in teams
    }
    assert max(Counter(pk for own in claimed.values() for pk in own).values(), default=1) == 1
    for team, own in claimed.items():
        if not arrived_twice:
            ever = {pk for it in Claim.objects.filter(payment__team=team) for pk in it.speakers}
            bonus = team.terms.team_bonus if len(ever) >= team.terms.team_size else 0
            assert given(team=team) <= len(own) * team.terms.volunteer_fee + bonus


def everything_about_pay(campaign):
    """All that an undo has to restore."""
    fields = ("merged_into", "team", "terms", "credited_ms", "heard_ms", "kept_ms", "kept_sure_ms")
    waiting = Waiting(Books(campaign))
    return (
        list(campaign.speakers.order_by("pk").values_list(*fields)),
        list(campaign.recordings.order_by("pk").values_list("status", "credited_ms", "heard")),
        waiting.books.earned,
        waiting.by_reason,
        waiting.ready,
    )


def statements_add_up(campaign, teams, erasures):
    people = list(campaign.speakers.filter(merged_into=None).select_related("terms"))
    found = {payee: statements.statement_of(payee) for payee in [*people, *teams]}
    for statement in found.values():
        sums = statement.earnings
        assert sum(line.amount for line in statement.lines) == sums.earned
        assert sums.earned + sums.adjustment == sums.paid + sums.in_flight + sums.owed
        if isinstance(statement.payee, Speaker):
            shown_s = sum(line.shown_ms for line in statement.lines) / 1000
            assert shown_s == statement.payee.credited_ms // 1000
        assert min(sums.owed, sums.adjustment) == 0
    for person in people:
        assert found[person].earnings.earned == entitlement(person, erasures)
    listed = Counter(line.label for team in teams for line in found[team].lines)
    for it in campaign.speakers.all():
        assert listed[it.name or it.pseudonym] <= bool(it.qualified_at or it.kept_ms)
    totals = statements.money_owed(campaign)
    for figure in ("owed", "in_flight", "paid"):
        assert getattr(totals, figure) == sum(getattr(it.earnings, figure) for it in found.values())
    assert totals.paid + totals.in_flight == given(campaign=campaign)


def ledger_only_grew(before):
    entries = Entry.objects.order_by("pk")
    lines = list(entries.values_list("payment", "state", "payment__hundredths", "payment__details"))
    assert lines[: len(before)] == before
    latest = {payment: state for payment, state, *_ in lines}
    assert latest == dict(Payment.objects.values_list("pk", "state"))
    return lines
