"""Transcribers and reviewers earn once for real work, and keep it."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from collector.campaigns import capacity, roles
from collector.campaigns.rate_settings import set_rates
from collector.core.refusals import NotAllowed, Refusal
from collector.listening import draws
from collector.payouts import details, ledger, payees, statements, work
from collector.payouts.models import Details, Tally, Work
from collector.privacy import withdrawal
from collector.privacy.deletion import delete_take
from collector.recordings import decisions
from collector.review import verdicts
from collector.review.reviewer import Reviewer
from collector.transcripts import batches
from tests.collector.review.desk import Desk
from tests.support import pay
from tests.support.factories import make_campaign, make_staff, make_team, measured
from tests.support.transcripts import assign, change, document, segment

PAY, API = "/console/trial/pay/", "/api/v1/campaigns/trial"
TEXT = document(segment(0, 0, 1500, "a dog runs"))
UPI = {"holder": "Sample holder", "number": "staffmember@bank"}


@pytest.fixture
def campaign(db):
    campaign = make_campaign(size=1, spot_check_percent=0, second_review_percent=0)
    set_rates(campaign, None, transcribed_minute_pay=10, decision_pay=2)
    return campaign


@pytest.fixture
def writer(campaign):
    return make_staff(campaign, "reviewer")


@pytest.fixture
def checker(campaign):
    return make_staff(campaign, "reviewer")


def take_of(campaign, seconds=90, holds=None):
    take = measured(pay.make_speaker(campaign, 0, payable=False), seconds, holds=holds)
    campaign.recordings.filter(pk=take.pk).update(duration_ms=seconds * 1000)
    take.refresh_from_db()
    return take


def submitted(campaign, writer):
    return change(assign(take_of(campaign), writer), writer, "submit", TEXT)


def earned(user):
    """Also checks that the statement and the tallies add up."""
    staff = user.staff_in.first()
    if staff is None:
        return 0
    statement = statements.statement_of(staff)
    assert sum(line.amount for line in statement.lines) == statement.earnings.earned
    assert work.miscounted(staff.campaign) == []
    return statement.earnings.earned


def test_a_transcript_earns_once_when_another_verifies_it(campaign, coordinator, writer, checker):
    transcript = submitted(campaign, writer)
    with pytest.raises(NotAllowed):
        change(transcript, writer, "approve")
    change(transcript, checker, "return", note="Again")
    assert (earned(writer), earned(checker)) == (0, 2)

    set_rates(campaign, None, transcribed_minute_pay=1, decision_pay=50)
    change(transcript, writer, "submit")
    change(transcript, checker, "approve")
    assert (earned(writer), earned(checker)) == (15, 2)

    batches.reopen(Reviewer(campaign, coordinator), transcript, "A name is in it")
    change(transcript, writer, "submit", document(segment(0, 0, 1500, "me", personal=True)))
    change(transcript, coordinator, "approve")
    assert (earned(writer), earned(coordinator)) == (15, 0)


def test_whoever_finishes_a_reassigned_transcript_earns(campaign, coordinator, writer, checker):
    transcript, second = submitted(campaign, writer), make_staff(campaign, "reviewer")
    change(transcript, checker, "return", note="Again")
    batches.reassign(Reviewer(campaign, coordinator), campaign.transcripts.all(), second)
    change(transcript, second, "submit")
    change(transcript, checker, "approve")
    assert (earned(writer), earned(second)) == (0, 15)


def test_a_widened_transcript_earns_only_for_what_is_new(campaign, coordinator, writer, checker):
    transcript = assign(take_of(campaign), writer)
    campaign.transcripts.update(spans=[[0, 30_000]], spans_ms=30_000)
    change(transcript, writer, "submit", TEXT)
    change(transcript, checker, "approve")
    assert earned(writer) == 5
    batches.hand_out(campaign, coordinator, [writer], 1, batches.RECORDINGS, the_rest=True)
    change(transcript, writer, "submit", TEXT)
    change(transcript, checker, "approve")
    assert (earned(writer), earned(checker)) == (15, 4)


def test_a_decision_earns_once_and_only_where_the_queue_asked(campaign):
    desk, (held, *others) = Desk(campaign), (take_of(campaign, holds="late") for _ in range(3))
    desk.decide(held)
    set_rates(campaign, None, decision_pay=3)
    desk.undo(held)
    desk.decide(held, "reject", reason="unclear")
    desk.decide(held)
    assert earned(desk.user) == 2

    verdicts.decide(Reviewer(campaign, desk.user), {it.uuid: 0 for it in others}, "accept", "", [])
    assert desk.decide(take_of(campaign)).status_code == 201
    assert earned(desk.user) == 2

    campaign.second_review_percent = 100
    campaign.save()
    second = Desk(campaign)
    second.opine(held)
    second.undo(held)
    assert second.opine(held, "reject", reason="unclear").status_code == 204
    assert earned(second.user) == 3


def test_redoing_unpaid_decisions_earns_nothing(campaign):
    desk, (old, free) = Desk(campaign), (take_of(campaign, holds="late") for _ in range(2))
    decisions.decide(campaign, [old], desk.user, "accept")  # As an earlier version stored it.
    set_rates(campaign, None, decision_pay=0)
    desk.decide(free)
    set_rates(campaign, None, decision_pay=5)
    for take in (old, free):
        desk.undo(take)
        assert desk.decide(take).status_code == 201
    assert earned(desk.user) == 0


def test_hearing_a_speaker_earns_the_same_for_a_pass_and_a_rejection(campaign):
    campaign.listen_percent = 100
    campaign.save()
    pay.set_rates(campaign)
    desk, _good, bad = Desk(campaign), pay.make_speaker(campaign), pay.make_speaker(campaign)
    draw = draws.next_draw(draws.Listener(campaign, desk.user))
    for act in (draws.pass_speaker, draws.undo_pass, draws.pass_speaker):
        act(draw, desk.user)
    assert earned(desk.user) == 2
    draws.next_draw(draws.Listener(campaign, desk.user))
    desk.decide(take := bad.recordings.get(), "reject", reason="reading")
    assert earned(desk.user) == 4
    desk.undo(take)
    pay.hear_everyone(campaign, desk.user)
    assert earned(desk.user) == 4


def test_earnings_outlive_the_recording_and_the_role(campaign, coordinator, writer, checker):
    done, lost = submitted(campaign, writer), submitted(campaign, writer)
    change(done, checker, "approve")
    decisions.decide(campaign, [done.recording], coordinator, "reject", "unclear")
    for transcript in (done, lost):
        withdrawal.withdraw(transcript.recording.speaker, campaign.speakers.all())
    roles.remove(writer.roles.get(), coordinator)
    assert (earned(writer), Work.objects.exclude(recording=None).count()) == (15, 0)

    (own := Client()).force_login(writer)
    ((_, link),) = own.get("/console/").context["statements"]
    assert "1.50 minutes at ₹10 a minute" in own.get(link).text
    assert own.get(f"{API}/my-pay").json()["owed"] == "15.00"
    assert own.get("/console/trial/my-pay/").status_code == 404


def test_a_coordinator_decides_a_transcript_that_cannot_be_checked(
    campaign, console, writer, checker
):
    transcript, waiting = submitted(campaign, writer), submitted(campaign, writer)
    decisions.decide(campaign, [transcript.recording], writer, "reject", "unclear")
    assert "1 for you to decide" in console.get(f"{PAY}staff/").text
    page = f"{PAY}staff/{writer.staff_in.get().pk}/"
    assert "₹15</span> more to pay" in console.post(page, {"action": "unverifiable"}).text
    assert earned(writer) == 0
    pay.confirmed(console, page, {"action": "unverifiable"})
    assert earned(writer) == 15
    decisions.undo(campaign, transcript.recording, writer)
    for each in (transcript, waiting):
        change(each, checker, "approve")
    assert earned(writer) == 30


def test_staff_are_paid_beside_speakers_and_volunteers(campaign, coordinator, console, writer):
    change(submitted(campaign, writer), coordinator, "approve")
    staff, own = writer.staff_in.get(), Client()
    pay.set_rates(campaign)
    pay.give_details(team := make_team(campaign), "volunteer@bank")
    pay.give_details(pay.make_speaker(campaign, team=team), "speaker@bank")
    assert pay.waits_for(staff) == ["missing"]
    own.force_login(writer)
    assert "/console/trial/my-pay/" in own.get("/console/trial/transcripts/").text
    assert "••••" in own.post("/console/trial/my-pay/", UPI, follow=True).text

    batch = pay.approve(campaign, coordinator)
    console.post(f"{PAY}staff/{staff.pk}/", {"action": "hold"})
    assert pay.bank_file(batch, coordinator) == {"speaker@bank": 500, "volunteer@bank": 20}
    assert pay.waits_for(staff) == ["held"]
    assert f'name="staff" value="{staff.pk}"' in console.get(f"{PAY}waiting/held/").text
    console.post(f"{PAY}waiting/held/", {"staff": staff.pk})

    batch = pay.approve(campaign, coordinator)
    assert pay.bank_file(batch, coordinator) == {UPI["number"]: 15}
    ledger.mark_payment(payment := batch.payments.get(), "failed", coordinator)
    assert pay.waits_for(staff) == ["failed"]
    ledger.mark_payment(payment, "paid", coordinator, correcting=True)
    sums = pay.earnings(staff)
    assert (sums.paid, sums.owed, sums.has_details) == (15, 0, True)
    latest = console.get(f"{API}/pay/ledger").json()["results"][0]
    assert latest["payee"] == {"name": writer.email, "id": staff.pk, "kind": "staff"}
    (row,) = console.get(f"{API}/pay/staff").json()["results"]
    assert (row["verified_minutes"], row["earned"], row["owed"]) == (1.5, "15.00", "0.00")


def test_staff_details_are_guarded_and_erased_once_nothing_is_due(campaign, coordinator, writer):
    change(submitted(campaign, writer), coordinator, "approve")
    staff, own = writer.staff_in.get(), Client()
    pay.give_details(pay.make_speaker(campaign, 0), UPI["number"])
    pay.give_details(staff, UPI["number"])
    own.force_login(writer)
    own.post("/console/trial/my-pay/", UPI | {"number": "another@bank"})
    assert pay.waits_for(staff) == ["changed", "shared"]
    link = payees.pay_path(staff)
    payees.revoke_links(staff, coordinator)
    assert own.get(link).status_code == 404

    pay.give_details(staff, "theirs@bank")
    roles.remove(writer.roles.get(), coordinator)
    long_ago = timezone.now() - timedelta(days=900)
    details.forget_staff_details(campaign, long_ago)
    pay.pay(campaign, coordinator)
    assert details.current(staff).number == "theirs@bank"
    details.forget_staff_details(campaign, long_ago)
    assert [(it.holder, it.number) for it in Details.objects.filter(staff=staff)] == [("", "")]


def test_work_counts_against_the_budget_and_is_owed_beyond_it(campaign, writer, checker):
    first, second = submitted(campaign, writer), submitted(campaign, writer)
    set_rates(campaign, None, budget=31, qualifying_pay=1)
    assert (capacity.committed_budget(campaign), capacity.budget_is_exhausted(campaign)) == (30, 0)
    for transcript in (first, second):
        change(transcript, checker, "approve")
    assert capacity.budget_is_exhausted(campaign)
    assert statements.money_owed(campaign).owed == 34


def test_work_fixes_the_currency(campaign, writer):
    take = take_of(campaign)
    campaign.recordings.update(speaker=None)
    campaign.speakers.all().delete()
    set_rates(campaign, None, currency="BDT")
    work.note_check(campaign, writer, take.pk, 1000, verified=True)
    with pytest.raises(Refusal, match="staff have worked"):
        set_rates(campaign, None, currency="INR")


def test_a_wrong_tally_is_found_and_mended(campaign, coordinator, writer):
    change(submitted(campaign, writer), coordinator, "approve")
    Tally.objects.update(hundredths=1)
    assert work.miscounted(campaign, repair=True) == [writer.staff_in.get()]
    assert earned(writer) == Decimal(15)


def test_a_campaign_that_pays_no_staff_has_no_tabs_for_it(campaign, console):
    assert "pay/staff/" in console.get(PAY).text
    set_rates(campaign, None, transcribed_minute_pay=0, decision_pay=0)
    Desk(campaign).decide(take_of(campaign, holds="late"))
    assert not any(tab in console.get(PAY).text for tab in ("pay/staff/", "my-pay/"))


def test_what_its_maker_undid_earns_nothing_until_they_decide_again(campaign):
    desk, take = Desk(campaign), take_of(campaign, holds="late")
    desk.decide(take)
    desk.undo(take)
    assert earned(desk.user) == 0
    desk.decide(take)
    boss = Reviewer(campaign, make_staff(campaign, "coordinator"))
    verdicts.undo(boss, take, decisions.versions([take])[take.pk])
    assert earned(desk.user) == 2


def hearing(campaign, spot_check_percent=0):
    campaign.listen_percent, campaign.spot_check_percent = 100, spot_check_percent
    campaign.save()
    pay.set_rates(campaign)
    return Desk(campaign), pay.make_speaker(campaign)


def test_an_undone_pass_earns_nothing_and_a_spot_check_in_a_hearing_earns_once(campaign):
    desk, speaker = hearing(campaign, spot_check_percent=100)
    draw = draws.next_draw(draws.Listener(campaign, desk.user))
    draws.pass_speaker(draw, desk.user)
    draws.undo_pass(draw, desk.user)
    assert earned(desk.user) == 0
    desk.decide(speaker.recordings.get(), "reject", reason="reading")
    assert earned(desk.user) == 2


def test_a_later_hearing_does_not_keep_an_undone_one_earning(campaign):
    desk, speaker = hearing(campaign)
    draws.next_draw(draws.Listener(campaign, desk.user))
    desk.decide(first := speaker.recordings.get(), "reject", reason="reading")
    second = measured(speaker, 400)
    draws.next_draw(draws.Listener(campaign, desk.user))
    desk.decide(second, "reject", reason="reading")
    assert earned(desk.user) == 4
    desk.undo(first)
    assert earned(desk.user) == 2


def test_a_hearings_rejection_earns_though_the_take_was_once_accepted(campaign):
    desk, speaker = hearing(campaign)
    desk.decide(take := measured(speaker, 100, holds="duplicate"), "accept")
    draws.next_draw(draws.Listener(campaign, desk.user))
    desk.decide(take, "reject", reason="reading")
    draws.pass_speaker(draw := draws.next_draw(draws.Listener(campaign, desk.user)), desk.user)
    draws.undo_pass(draw, desk.user)
    assert earned(desk.user) == 4


def test_a_spot_check_does_not_keep_an_undone_pass_earning(campaign):
    desk, speaker = hearing(campaign, spot_check_percent=100)
    draws.pass_speaker(draw := draws.next_draw(draws.Listener(campaign, desk.user)), desk.user)
    desk.decide(speaker.recordings.get(), "reject", reason="reading")
    assert earned(desk.user) == 4
    draws.undo_pass(draw, desk.user)
    assert earned(desk.user) == 2


def test_a_hearing_earns_after_the_speaker_deleted_their_last_take(campaign):
    desk, speaker = hearing(campaign)
    first, last = speaker.recordings.get(), measured(speaker, 5)
    draws.next_draw(draws.Listener(campaign, desk.user))
    with transaction.atomic():
        delete_take(last)
    desk.decide(first, "reject", reason="reading")
    assert Work.objects.get().recording == first


def test_a_transcript_that_was_sent_back_and_then_erased_is_offered(campaign, writer, checker):
    change(transcript := submitted(campaign, writer), checker, "return", note="One comma")
    with transaction.atomic():
        delete_take(transcript.recording)
    assert work.unverifiable([writer.staff_in.get()]).count() == 1


def test_an_undone_rejection_in_a_hearing_earns_nothing(campaign):
    desk, speaker = hearing(campaign)
    draws.next_draw(draws.Listener(campaign, desk.user))
    desk.decide(take := speaker.recordings.get(), "reject", reason="reading")
    assert earned(desk.user) == 2
    desk.undo(take)
    assert earned(desk.user) == 0


@pytest.mark.parametrize("first", ["rejection", "pass"])
@pytest.mark.parametrize("is_excerpted", [True, False])
def test_a_hearing_earns_while_its_rejection_or_its_pass_stands(campaign, first, is_excerpted):
    desk, speaker = hearing(campaign)
    for _ in range(2):
        measured(speaker, 400)
    drawn = dict(draws.next_draw(draws.Listener(campaign, desk.user)).excerpts)
    take = next(it for it in speaker.recordings.all() if (it.pk in drawn) == is_excerpted)
    desk.decide(take, "reject", reason="reading")
    draws.pass_speaker(draw := draws.next_draw(draws.Listener(campaign, desk.user)), desk.user)
    undo = {"rejection": lambda: desk.undo(take), "pass": lambda: draws.undo_pass(draw, desk.user)}
    undo.pop(first)()
    assert earned(desk.user) == 2
    undo.popitem()[1]()
    assert earned(desk.user) == 0


def test_a_pass_undone_and_repeated_after_a_deletion_earns_once(campaign):
    desk, speaker = hearing(campaign)
    last = measured(speaker, 5)
    draws.pass_speaker(draw := draws.next_draw(draws.Listener(campaign, desk.user)), desk.user)
    with transaction.atomic():
        delete_take(last)
    draws.undo_pass(draw, desk.user)
    draws.pass_speaker(draws.next_draw(draws.Listener(campaign, desk.user)), desk.user)
    assert earned(desk.user) == 2


@pytest.mark.parametrize("is_checked", [True, False])
def test_a_failed_transcript_that_another_redid_is_not_offered_for_pay(campaign, is_checked):
    bad, good, checker = (make_staff(campaign, "reviewer") for _ in range(3))
    change(transcript := submitted(campaign, bad), checker, "return", note="Nonsense")
    campaign.transcripts.update(transcriber=good)
    transcript.refresh_from_db()
    change(transcript, good, "submit", TEXT)
    if is_checked:
        change(transcript, checker, "approve")
    assert (earned(bad), earned(good)) == (0, 15 * is_checked)
    with transaction.atomic():
        delete_take(transcript.recording)
    assert not work.unverifiable([bad.staff_in.get()]).exists()
    assert work.unverifiable([good.staff_in.get()]).exists() != is_checked
