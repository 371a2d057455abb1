"""Random histories of a small campaign, with the books checked along the way."""

from collections import Counter
from contextlib import contextmanager, suppress
from decimal import Decimal

from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from collector.checks import rule_changes
from collector.core.refusals import Conflict
from collector.listening import draws
from collector.payouts import bank_files, bank_results, batches, detail_changes, holds, ledger
from collector.payouts.models import Payment
from collector.privacy import withdrawal
from collector.privacy.deletion import delete_take
from collector.recordings import credit, decisions, speaker_actions
from collector.recordings.merges import merge, unmerge
from collector.recordings.models import Measurement
from tests.collector.payouts import invariants
from tests.support.factories import make_team, measured
from tests.support.pay import earnings, give_details, make_speaker, move, set_rates

anyone = st.integers(0, 11)
seconds = st.sampled_from([300, 170.6, 430, 20.7])


def pick(rows, index):
    rows = list(rows.order_by("pk"))
    return rows[index % len(rows)] if rows else None


class History(RuleBasedStateMachine):
    def __init__(self, campaign, user, reached):
        super().__init__()
        self.savepoint = transaction.savepoint()
        campaign.refresh_from_db()
        self.campaign, self.user, self.reached, self.lines = campaign, user, reached, []
        self.teams = list(campaign.teams.all())
        self.erasures = invariants.Erasures()
        self.passed, self.arrived_late = set(campaign.recordings.all()), []

    def teardown(self):
        try:
            self.check()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def check(self):
        invariants.statements_add_up(self.campaign, self.teams, self.erasures)
        invariants.each_fee_is_paid_once(self.teams, self.arrived_late)
        self.lines = invariants.ledger_only_grew(self.lines)

    @rule(who=anyone, voiced_s=seconds, stimulus=anyone, silence=st.sampled_from([0.2, 0.6, 0.8]))
    def upload(self, who, voiced_s, stimulus, silence):
        holds = "mostly_silent" if silence >= self.campaign.rules.max_silence_ratio else None
        entry = pick(self.campaign.pool, stimulus)
        if not (speaker := pick(self.campaign.speakers.filter(withdrawn_at=None), who)):
            return
        take = measured(speaker, voiced_s, entry.stimulus_id, holds)
        figures = {"duration_s": 500, "voiced_s": voiced_s, "silence_ratio": silence, "speech": []}
        Measurement.objects.create(recording=take, figures=figures)

    @rule(which=anyone, what=st.sampled_from(["reject", "accept", "undo", "delete"]))
    def review_or_delete(self, which, what):
        if not (take := pick(self.campaign.recordings, which)):
            return
        if what == "delete":
            with self.erasing(take.speaker, [take]):
                delete_take(take)
        elif what == "undo":
            take = pick(self.campaign.recordings.exclude(decisions=None), which) or take
            with suppress(Conflict):
                decisions.undo(self.campaign, take, self.user)
        else:
            decisions.decide(self.campaign, [take], self.user, what, "reading")

    @rule(who=anyone, everyone_merged=st.booleans(), gives_details=st.booleans())
    def withdraw(self, who, everyone_merged, gives_details):
        present = self.campaign.speakers.filter(withdrawn_at=None)
        if present.count() < 3:
            return
        speaker = pick(present, who)
        within = speaker.same_person() if everyone_merged else present.filter(pk=speaker.pk)
        with self.erasing(speaker, list(self.campaign.recordings.filter(speaker__in=within))):
            withdrawal.withdraw(speaker, within)
        self.reached["withdrawals"] += 1
        if gives_details and not speaker.merged_into_id and earnings(speaker).owed:
            give_details(speaker, f"again{speaker.pk}@bank")

    @contextmanager
    def erasing(self, speaker, takes):
        payees = [speaker.merged_into or speaker, *self.teams]
        before = [earnings(payee).earned for payee in payees]
        self.erasures.before_erasing(payees[0], takes)
        yield
        assert [earnings(payee).earned for payee in payees] == before

    @rule(who=anyone, into=anyone, undone=st.booleans())
    def merge_two(self, who, into, undone):
        speaker = pick(self.campaign.speakers.filter(merged_into=None), who)
        before = undone and invariants.everything_about_pay(self.campaign)
        merge(speaker, pick(self.campaign.speakers, into))
        if undone:
            unmerge(speaker)
            assert invariants.everything_about_pay(self.campaign) == before
            self.reached["undos"] += 1

    @rule(which=anyone, verdict=st.sampled_from(["reject", "accept"]))
    def decide_and_undo(self, which, verdict):
        if take := pick(self.campaign.recordings, which):
            before = invariants.everything_about_pay(self.campaign)
            decisions.decide(self.campaign, [take], self.user, verdict, "reading")
            decisions.undo(self.campaign, take, self.user)
            assert invariants.everything_about_pay(self.campaign) == before

    def hear_and_allow(self):
        while draw := draws.next_draw(draws.Listener(self.campaign, self.user)):
            draws.pass_speaker(draw, self.user)
            self.passed |= set(self.campaign.recordings.filter(pk__in=draw.takes))
        for person in self.campaign.speakers.filter(kept_ms__gt=0):
            with suppress(Conflict):
                holds.allow(person, "erased", self.user)

    @rule(who=anyone, what=st.sampled_from(["pause", "details"]))
    def pause_or_correct(self, who, what):
        speaker = pick(self.campaign.speakers.filter(merged_into=None), who)
        if what == "pause":
            speaker_actions.set_paused(speaker, not speaker.paused_at, self.user)
        elif not speaker.withdrawn_at:
            give_details(speaker, f"new{self.campaign.audit.count()}@bank")
            if who % 3 == 0:
                detail_changes.give_own(speaker, "upi", "Someone else", "unproven@bank")

    @rule(who=anyone)
    def part_two(self, who):
        if speaker := pick(self.campaign.speakers.exclude(merged_into=None), who):
            unmerge(speaker)

    @rule(who=anyone, team=anyone)
    def move_team(self, who, team):
        move(pick(self.campaign.speakers, who), pick(self.campaign.teams, team))

    @rule(pay=st.sampled_from(["0.10", "333.33"]), waits=st.booleans(), team=anyone)
    def join_under_new_terms(self, pay, waits, team):
        set_rates(self.campaign, qualifying_pay=Decimal(pay), required_s=150, waits_for_team=waits)
        name = f"Sample speaker {self.campaign.speakers.count()}"
        make_speaker(self.campaign, 0, pick(self.campaign.teams, team), name=name)

    @rule(ratio=st.sampled_from([0.5, 0.9]))
    def change_a_threshold(self, ratio):
        qualified = list(self.campaign.speakers.exclude(qualified_at=None))
        before = [invariants.entitlement(person, self.erasures) for person in qualified]
        rule_changes.apply(self.campaign, {"max_silence_ratio": ratio}, self.user)
        for person, earlier in zip(qualified, before, strict=True):
            assert invariants.entitlement(person, self.erasures) >= earlier

    @rule(who=anyone, meanwhile=st.sampled_from(["reject", "delete", "pause", "details", "merge"]))
    def pay_while_things_change(self, who, meanwhile):
        self.upload(who, 430, who // 4, 0.2)
        self.approve(True, "leave")
        if meanwhile == "merge":
            self.merge_two(who, who + 1, False)
        elif meanwhile in ("reject", "delete"):
            self.review_or_delete(-1 - who % 2, meanwhile)
        else:
            self.pause_or_correct(who, meanwhile)
        self.download_or_cancel(-1, False)

    @rule(heard=st.booleans(), then=st.sampled_from(["pay", "send", "leave"]))
    def approve(self, heard, then):
        if heard:
            self.hear_and_allow()
        shown = batches.next_batch(self.campaign)
        if not shown.lines:
            return
        batch = batches.approve(self.campaign, shown.digest, self.user)
        self.reached[min(batch.number, 3)] += 1
        invariants.nobody_in_it_is_overpaid(batch, self.erasures)
        assert not batches.next_batch(self.campaign).lines
        if then != "leave":
            self.send(batch)
            assert not batch.payments.exclude(state="sent")
        if then == "pay":
            ledger.mark_batch_paid(batch, self.user)
        self.check()

    @rule(which=anyone, cancel=st.sampled_from([False, False, False, True]))
    def download_or_cancel(self, which, cancel):
        unfinished = self.campaign.batches.filter(payments__state__in=Payment.IN_FLIGHT)
        if batch := pick(unfinished.distinct(), which):
            with suppress(Conflict):
                ledger.cancel_batch(batch, self.user) if cancel else self.send(batch)

    def send(self, batch):
        again = batch.payments.filter(state="sent").exists()
        content = bank_files.download(batch, "bank-csv", self.user).content
        passed = None if again else self.passed
        invariants.the_file_pays_only_what_is_earned(content, self.erasures, passed)
        self.reached["changed files"] += batch.payments.filter(state="cancelled").exists()

    @rule(which=anyone, outcome=st.sampled_from(["failed", "paid"]), retry=st.booleans())
    def hear_from_the_bank(self, which, outcome, retry):
        payment = pick(Payment.objects.filter(state__in=["sent", "paid", "failed"]), which)
        if payment is None:
            return
        if payment.state == "sent":
            result = f"reference,amount,status\n{payment.reference},{payment.amount},{outcome}"
            bank_results.apply_result(payment.batch, "result.csv", result.encode(), self.user)
        else:
            if (payment.state, outcome) == ("failed", "paid"):
                self.arrived_late.append(payment)
            ledger.mark_payment(payment, outcome, self.user, correcting=True)
        if retry:
            with suppress(Conflict):
                holds.allow(payment.payee, "failed", self.user)


def test_no_history_pays_twice_or_fails_to_add_up(campaign, coordinator):
    set_rates(campaign, team_size=2)
    teams = [make_team(campaign, name) for name in ("North", "South")]
    for team in teams:
        give_details(team)
    for number, voiced_s in enumerate((300, 430, 300, 170)):
        speaker = make_speaker(campaign, 0, teams[number // 2], name=f"Sample speaker {number}")
        measured(speaker, voiced_s, pick(campaign.pool, number).stimulus_id)
    campaign.listen_percent = 100
    campaign.save()
    campaign.recordings.update(heard=True)
    credit.settle(campaign.recordings.all())
    reached = Counter()
    run_state_machine_as_test(
        lambda: History(campaign, coordinator, reached),
        settings=settings(
            max_examples=20, stateful_step_count=35, suppress_health_check=list(HealthCheck)
        ),
    )
    assert all(reached[it] for it in (3, "withdrawals", "undos", "changed files")), reached
