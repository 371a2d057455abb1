import csv
import io

import openpyxl
import pytest

from collector.core.refusals import Conflict
from collector.payouts import bank_files, batches, details, ledger
from collector.payouts.models import Details, Entry, Payment
from tests.support.factories import measured
from tests.support.pay import approve, earnings, give_details, make_speaker, pay, send


def rows_of(batch, kind, user):
    content = bank_files.download(batch, kind, user).content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def awkward(campaign, coordinator):
    speaker = make_speaker(campaign, 360)
    details.set_details(speaker, "bank", "Sample", "0012345678901234567", "SAMP0000001")
    # Other currencies take such a name, as earlier versions did.
    Details.objects.filter(speaker=speaker).update(holder="=1+1")
    return approve(campaign, coordinator)


@pytest.mark.parametrize(
    "change",
    [
        lambda speaker: measured(speaker, 60),
        lambda speaker: give_details(speaker, "another@bank"),
        lambda speaker: make_speaker(speaker.campaign),
    ],
)
def test_a_batch_that_changed_since_it_was_shown_is_not_approved(campaign, coordinator, change):
    speaker = make_speaker(campaign)
    shown = batches.next_batch(campaign)
    change(speaker)
    with pytest.raises(Conflict, match="changed"):
        batches.approve(campaign, shown.digest, coordinator)
    assert not Payment.objects.exists()


def test_a_long_queue_is_paid_over_several_batches(campaign, coordinator, monkeypatch):
    monkeypatch.setattr(batches, "MOST_PAYMENTS", 2)
    speakers = [make_speaker(campaign) for _ in range(3)]
    assert batches.next_batch(campaign).left_over == 1
    assert [pay(campaign, coordinator).payments.count() for _ in range(2)] == [2, 1]
    assert {earnings(speaker).paid for speaker in speakers} == {500}
    with pytest.raises(Conflict, match="Nobody"):
        approve(campaign, coordinator)


def test_each_step_is_appended_once_and_logged_without_names(campaign, coordinator, awkward):
    for _ in range(2):
        bank_files.download(awkward, "csv", coordinator)
    assert [ledger.mark_batch_paid(awkward, coordinator) for _ in range(2)] == [1, 0]
    assert [it.state for it in Entry.objects.order_by("pk")] == ["approved", "sent", "paid"]
    log = " ".join(campaign.audit.values_list("summary", flat=True))
    assert "paid, ₹510.10" in log
    assert not any(private in log for private in ("Sample", "=1+1", "1234567"))
    for change in (Entry.save, Entry.delete):
        with pytest.raises(TypeError):
            change(Entry.objects.first())


def test_a_payment_with_an_outcome_is_never_sent_again(campaign, coordinator):
    for _ in range(2):
        make_speaker(campaign)
    batch = send(campaign, coordinator)
    first, second = batch.payments.order_by("pk")
    ledger.mark_payment(first, "failed", coordinator)
    assert [row["reference"] for row in rows_of(batch, "csv", coordinator)] == [second.reference]
    assert ledger.mark_batch_paid(batch, coordinator) == 1
    with pytest.raises(Conflict):
        bank_files.download(batch, "csv", coordinator)


def test_an_unsent_payment_has_no_outcome_by_any_route(campaign, coordinator, console):
    speaker = make_speaker(campaign)
    payment = approve(campaign, coordinator).payments.get()
    api, page = "/api/v1/campaigns/trial/pay", "/console/trial/pay"
    refusals = [console.post(f"{api}/batches/1/paid")]
    for outcome in ("paid", "failed"):
        asked = {"outcome": outcome, "correcting": True}
        refusals.append(console.put(f"{api}/payments/{payment.pk}", asked, "application/json"))
        assert (
            "not been sent"
            in console.post(f"{page}/payments/{payment.pk}/", asked, follow=True).text
        )
    assert {(it.status_code, it.json()["code"]) for it in refusals} == {(409, "not_sent")}
    assert "not been sent" in console.post(f"{page}/batches/1/paid/", follow=True).text
    assert (earnings(speaker).in_flight, earnings(speaker).has_details) == (500, True)


def test_an_outcome_is_reversed_only_on_purpose(campaign, coordinator):
    speaker = make_speaker(campaign)
    payment = pay(campaign, coordinator).payments.get()
    with pytest.raises(Conflict):
        ledger.mark_payment(payment, "failed", coordinator)
    ledger.mark_payment(payment, "failed", coordinator, correcting=True)
    assert earnings(speaker).owed == 500


def test_xlsx_holds_text_as_text_and_amounts_as_numbers(awkward, coordinator):
    content = bank_files.download(awkward, "xlsx", coordinator).content
    _, name, _, account, _, amount, _ = openpyxl.load_workbook(io.BytesIO(content)).active[2]
    assert (name.value, name.data_type) == ("=1+1", "s")
    assert (account.value, account.data_type) == ("0012345678901234567", "s")
    assert amount.value == 510.1


@pytest.mark.parametrize(
    ("kind", "name", "account"),
    [("csv", '="=1+1"', '="0012345678901234567"'), ("bank-csv", "'=1+1", "0012345678901234567")],
)
def test_each_csv_suits_its_reader(awkward, coordinator, kind, name, account):
    (row,) = rows_of(awkward, kind, coordinator)
    assert (row["name"], row["account"], row["amount"]) == (name, account, "510.10")
    assert row["bank_or_service"] == "SAMP0000001"
