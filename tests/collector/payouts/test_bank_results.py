import pytest

from collector.core.refusals import Refusal
from collector.payouts import bank_files, ledger
from collector.payouts.bank_results import apply_result, read_results
from collector.payouts.models import Details, Entry
from tests.support.pay import approve, earnings, make_speaker


@pytest.fixture
def batch(campaign, coordinator):
    for _ in range(3):
        make_speaker(campaign)
    return approve(campaign, coordinator)


@pytest.fixture
def upload(batch, coordinator):
    bank_files.download(batch, "csv", coordinator)
    references = [payment.reference for payment in batch.payments.order_by("pk")]

    def upload(*lines):
        text = "\n".join(["Customer Ref,UTR,Amount (INR),Status", *lines]).format(*references)
        return apply_result(batch, "result.csv", text.encode(), coordinator)

    return upload


def test_a_result_is_applied_once(upload):
    lines = "{0},1,500.00,SUCCESS", "{1},2,0,Returned", "{2},3,500,Pending", "Total,,1000,"
    assert [tuple(upload(*lines)) for _ in range(2)] == [(1, 1, 0, 1), (0, 0, 2, 1)]
    assert Entry.objects.count() == 3 + 3 + 2


def test_only_a_final_status_changes_a_payment(batch, upload):
    assert tuple(upload("{0},,500,queued", "{1},,500,Scheduled", "{2},,500,IN PROGRESS"))[3] == 3
    lines = "{0},1,500,processed", "{1},,500,cancelled", "{2},3,500,reversed"
    assert [tuple(upload(*lines)) for _ in range(2)] == [(1, 2, 0, 0), (0, 0, 3, 0)]
    assert tuple(upload("{0},,500,processing", "{1},,500,queued")) == (0, 0, 0, 0)
    _, cancelled, returned = (payment.speaker for payment in batch.payments.order_by("pk"))
    assert earnings(cancelled).owed == 500
    assert Details.objects.get(failed=True).speaker == returned


@pytest.mark.parametrize("status", ["processed", "cancelled", "queued"])
def test_a_line_for_a_payment_that_never_left_is_refused(batch, coordinator, status):
    cancelled, unsent, _ = batch.payments.order_by("pk")
    ledger.mark_payment(cancelled, "cancelled", coordinator)
    lines = [f"{payment.reference},500,{status}" for payment in (cancelled, unsent)]
    text = "\n".join(["reference_id,amount,status", *lines])
    with pytest.raises(Refusal, match=r"Line 2: .* was cancelled.* Line 3: .* not been downloaded"):
        apply_result(batch, "result.csv", text.encode(), coordinator)
    assert not batch.payments.filter(state__in=ledger.OUTCOMES).exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{1},2,50,paid", "approved for 500.00, but the file has 50.00"),
        ("{1},2,,paid", "no amount"),
        ("{1},2,-500,paid", "is not a number"),
        ("{1},2,500,not paid", 'the status "not paid"'),
        ("PAY9999999,2,500,paid", "not a reference in batch 1"),
        ("{0},2,500,paid", "on line 2 too"),
        ("{2},2,500,paid", "marked failed, but the file says paid"),
    ],
)
def test_one_doubtful_line_stops_the_whole_file(upload, line, cause):
    upload("{2},3,500,failed")
    with pytest.raises(Refusal, match=f"Line 3: .*{cause}"):
        upload("{0},1,500,paid", line)
    assert not Entry.objects.filter(state="paid").exists()


@pytest.mark.parametrize(
    ("written", "hundredths"),
    [
        ("1250.5", 125_050),
        ("1.250,50", 125_050),
        ("1 250,50 €", 125_050),
        ("₹1,01,250.50", 10_125_050),
        ("Rs. 1,250/-", 125_000),
        ("১২৫০", 125_000),
        ("1,250,50", None),
        ("(1250)", None),
        ("1.25E+3", None),
    ],
)
def test_amounts_are_read_as_banks_write_them_or_refused(written, hundredths):
    results, problems = read_results("r.csv", f"ref;status;amount\nPAY1;paid;{written}".encode())
    assert [it.hundredths for it in results] == ([hundredths] if hundredths else [])
    assert len(problems) == (hundredths is None)
