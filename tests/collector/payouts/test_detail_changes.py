"""Whoever holds a payee's phone or link cannot send their pay elsewhere."""

import pytest
from django.test import Client
from rest_framework.test import APIClient

from collector.core.refusals import Conflict
from collector.payouts import batches, detail_changes, details, erasures, holds, ledger, payees
from collector.payouts.detail_formats import BadDetails
from collector.payouts.models import Details
from collector.privacy import withdrawal
from collector.recordings.merges import merge, unmerge
from tests.support.factories import make_staff, make_team, measured
from tests.support.pay import approve, bank_file, give_details, make_speaker, pay, send, waits_for

OLD, NEW = "asha.devi77@bank", "someone.else@bank"
JSON = "application/json"
WAITING, API = "/console/trial/pay/waiting/changed/", "/api/v1/campaigns/trial"


@pytest.fixture
def speaker(campaign):
    speaker = make_speaker(campaign, payable=False)
    give_details(speaker, OLD)
    return speaker


def change(payee, number=NEW, old="", holder="Sample holder"):
    return detail_changes.give_own(payee, "upi", holder, number, old_number=old)


def paid_to(campaign, coordinator):
    has_lines = batches.next_batch(campaign).lines
    return list(bank_file(approve(campaign, coordinator), coordinator)) if has_lines else []


def withdraw(speaker):
    withdrawal.withdraw(speaker, speaker.campaign.speakers.all())


@pytest.fixture(params=["recorder", "link", "link's API", "volunteer's API", "volunteer's page"])
def route(request, campaign, app):
    """A payee who is owed, and a function that sends details for them by one route."""
    measured(app.speaker, 300)
    payee, client = app.speaker, APIClient()
    path = payees.pay_path(payee)
    if request.param.startswith("volunteer"):
        payee = make_team(campaign, volunteer=make_staff(campaign, "volunteer"))
        make_speaker(campaign, team=payee, payable=False)
        client.force_login(payee.volunteer)
        path = client.get(f"/console/trial/team/{payee.pk}/").context["pay_path"]
    key = {"Authorization": f"Bearer {path.split('/')[2]}"}
    post = {
        "recorder": lambda body: app.client.put(f"{app.url}/pay/details", body, "json"),
        "link's API": lambda body: client.put(
            "/api/v1/pay-link/details", body, "json", headers=key
        ),
        "volunteer's API": lambda body: client.put(
            f"{API}/teams/{payee.pk}/pay/details", body, "json"
        ),
    }.get(request.param, lambda body: client.post(path, body, follow=True))
    return payee, lambda **given: post({"method": "upi", "holder": "Sample holder"} | given)


def test_by_every_route_working_details_need_the_old_number_or_a_person(
    campaign, coordinator, route
):
    payee, give = route
    give(number=OLD)
    assert waits_for(payee) == []
    wrong, unproven = give(number=NEW, old_number="guess@bank"), give(number=NEW)
    assert "not the old number" in wrong.text
    assert (details.current(payee).number, waits_for(payee)) == (OLD, ["changed"])
    assert "asha.dev" not in wrong.text + unproven.text
    assert paid_to(campaign, coordinator) == []
    give(number="asha.new@bank", old_number=" Asha.Devi77@Bank ")
    assert paid_to(campaign, coordinator) == ["asha.new@bank"]


@pytest.mark.parametrize(("button", "account"), [({"accept": "yes"}, NEW), ({}, OLD)])
def test_a_coordinator_sees_what_changed_and_decides(
    campaign, coordinator, console, speaker, button, account
):
    asked = change(speaker)
    assert "1 change of payment details" in console.get("/console/trial/").text
    assert "Details changed" in console.get("/console/trial/pay/").text
    page = console.get(WAITING).text
    assert all(it in page for it in ("••••vi77@bank", NEW, "Accept", "Keep the old details"))
    answers = [console.post(WAITING, {"change": asked.pk} | button, follow=True) for _ in range(2)]
    assert ["Nothing was done" in it.text for it in answers] == [False, True]
    assert "of payment details" not in console.get("/console/trial/").text
    assert paid_to(campaign, coordinator) == [account]
    assert "@" not in " ".join(campaign.audit.values_list("summary", flat=True))


def test_only_the_change_that_was_shown_is_accepted(campaign, coordinator, console, speaker):
    change(speaker)
    [shown] = console.get(f"{API}/pay/waiting/changed").json()["results"]
    latest = change(speaker, "third@bank")
    assert change(speaker, "third@bank") == latest
    for pk, status in ((shown["change"]["id"], 409), (latest.pk, 204)):
        decision = {"change": pk, "accept": True}
        assert console.post(f"{API}/pay/detail-changes", decision, JSON).status_code == status
    assert paid_to(campaign, coordinator) == ["third@bank"]


def test_a_proposed_number_is_no_proof_and_changing_back_ends_the_wait(speaker):
    change(speaker)
    with pytest.raises(BadDetails, match="not the old number"):
        change(speaker, "third@bank", old=NEW)
    assert waits_for(speaker) == ["changed"]
    change(speaker, OLD, holder="Corrected name")
    assert (waits_for(speaker), Details.objects.get().holder) == ([], "Corrected name")


def test_a_change_that_is_sent_twice_acts_once(speaker):
    assert change(speaker, old=OLD) == change(speaker, old=OLD) == Details.objects.get()


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        (("bank", "Asha", "000123456789", "SAMP0000001"), "१२३४-५६७८९"),
        (("mobile", "Asha", "+919000000001", "Wallet"), "90000 00001"),
    ],
)
def test_the_old_number_is_known_in_any_spelling(speaker, given, typed):
    details.set_details(speaker, *given)
    assert change(speaker, old=typed).current


@pytest.mark.parametrize("as_old", [True, False])
def test_after_five_guesses_the_right_one_gets_the_same_answer(console, speaker, as_old):
    for number in range(5):
        if as_old:
            with pytest.raises(BadDetails):
                change(speaker, old=f"guess{number}@bank")
        else:
            change(speaker, f"guess{number}@bank")
    tried = [change(speaker, old=OLD), change(speaker, old="guess@bank"), change(speaker, OLD)]
    assert all(it.proposed for it in tried)
    assert "tried too often" in console.get(WAITING).text


def test_the_hold_on_shared_details_is_no_way_to_find_the_number(campaign, speaker):
    other = make_speaker(campaign, payable=False)
    change(other, OLD)
    assert change(other, NEW, old=OLD).proposed
    assert change(speaker, old=OLD).proposed


def test_a_proposed_account_holds_nobody_else(campaign, speaker):
    change(make_speaker(campaign), OLD)
    assert waits_for(speaker) == []


def test_an_approved_payment_waits_and_goes_out_if_the_old_are_kept(campaign, coordinator, speaker):
    other = make_speaker(campaign)
    batch = approve(campaign, coordinator)
    kept, _ = change(speaker), change(other)
    detail_changes.decide(campaign, kept.pk, coordinator, accept=False)
    assert bank_file(batch, coordinator) == {OLD: 500}
    assert waits_for(other) == ["changed"]


def test_a_change_after_sending_is_listed_and_leaves_the_payment(
    campaign, coordinator, console, speaker
):
    batch = send(campaign, coordinator)
    change(speaker)
    assert NEW in console.get(WAITING).text
    with pytest.raises(Conflict, match="details changed"):
        bank_file(batch, coordinator)
    ledger.mark_batch_paid(batch, coordinator)
    measured(speaker, 60)
    assert waits_for(speaker) == ["changed"]


def test_failed_details_need_no_old_number_but_the_next_ones_do(campaign, coordinator, speaker):
    payment = send(campaign, coordinator).payments.get()
    change(speaker)
    ledger.mark_payment(payment, "failed", coordinator)
    assert waits_for(speaker) == ["failed", "changed"]
    change(speaker, "asha.new@bank")
    assert waits_for(speaker) == []
    with pytest.raises(BadDetails, match="not the old number"):
        change(speaker, old=OLD)


def test_a_coordinators_correction_needs_no_old_number_and_ends_the_wait(console, speaker):
    change(speaker)
    given = {"action": "details", "holder": "Sample holder", "number": "asha.new@bank"}
    console.post(f"/console/trial/pay/speakers/{speaker.pk}/", given)
    assert (Details.objects.get().number, waits_for(speaker)) == ("asha.new@bank", [])


def test_a_change_sleeps_while_its_speaker_is_merged(campaign, console, speaker):
    survivor = make_speaker(campaign)
    change(speaker)
    merge(speaker, survivor)
    assert (waits_for(survivor), NEW in console.get(WAITING).text) == ([], False)
    unmerge(speaker)
    assert waits_for(speaker) == ["changed"]


@pytest.mark.parametrize("ending", ["unmerge", "allow", "same account"])
def test_claiming_a_speaker_as_oneself_holds_their_pay(
    campaign, coordinator, console, speaker, ending
):
    survivor = make_speaker(campaign, 10, payable=False)
    merge(speaker, survivor)
    detail_changes.hold_if_displaced(speaker)
    change(survivor)
    assert waits_for(survivor) == ["displaced"]
    assert "••••vi77@bank" in console.get("/console/trial/pay/waiting/displaced/").text
    if ending == "unmerge":
        unmerge(speaker)
    elif ending == "allow":
        holds.allow(survivor, "displaced", coordinator)
    else:
        change(survivor, OLD, old=NEW)
    assert paid_to(campaign, coordinator) == [NEW if ending == "allow" else OLD]


def test_withdrawing_opens_no_way_round_and_a_change_is_erased_with_the_details(speaker):
    withdraw(speaker)
    Client().post(payees.pay_path(speaker), {"holder": "Sample holder", "number": NEW})
    assert waits_for(speaker) == ["changed", "erased"]
    erasures.give_up_pay(speaker)
    assert not Details.objects.exists()


def test_details_that_were_erased_count_as_missing(campaign, coordinator, speaker):
    payment = pay(campaign, coordinator).payments.get()
    change(speaker, "third@bank")
    withdraw(speaker)
    assert list(Details.objects.values_list("number", flat=True)) == [""]
    ledger.mark_payment(payment, "failed", coordinator, correcting=True)
    assert change(speaker).current
