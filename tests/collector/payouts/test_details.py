import pytest

from collector.payouts.detail_formats import BadDetails, clean, keyed_hash
from collector.payouts.models import Details


@pytest.mark.parametrize(
    ("method", "number", "provider", "currency", "kept", "masked"),
    [
        ("upi", " Sample.12@Bank\u200b", "", "INR", "sample.12@bank", "••••e.12@bank"),
        ("mobile", "০১৭০০-০০০০০১", "Wallet", "BDT", "01700000001", "••••0001"),
        ("bank", "0001 2345 6789", "samp0000001", "INR", "000123456789", "••••6789"),
        ("bank", "GB82 WEST 1234 5698 7654 32", "", "GBP", "GB82WEST12345698765432", "••••5432"),
    ],
)
def test_details_are_read_as_people_type_them(method, number, provider, currency, kept, masked):
    details = Details(**clean(method, "Sample holder", number, provider, currency))
    assert (details.number, details.masked) == (kept, masked)


@pytest.mark.parametrize(
    ("given", "field"),
    [
        (("cheque", "A", "1", "", "INR"), "method"),
        (("upi", " ", "sample@bank", "", "INR"), "holder"),
        (("upi", "A;=1+1", "sample@bank", "", "INR"), "holder"),
        (("upi", "A\x07", "sample@bank", "", "INR"), "holder"),
        (("upi", "A", "sample@example.org", "", "INR"), "number"),
        (("mobile", "A", "12345", "Wallet", "INR"), "number"),
        (("mobile", "A", "9000000001", "", "INR"), "provider"),
        (("bank", "A", "1.23457E+11", "SAMP0000001", "INR"), "number"),
        (("bank", "A", "123456789", "SAMPO000001", "INR"), "provider"),
        (("bank", "A", "GB82WEST12345698765433", "", "GBP"), "number"),
    ],
)
def test_a_mistake_names_its_field(given, field):
    with pytest.raises(BadDetails) as refused:
        clean(*given)
    assert refused.value.field == field


def test_one_account_is_known_in_any_spelling_and_under_no_other_key(settings):
    account = keyed_hash("bank", "000123456", "SAMP0000001")
    assert account == keyed_hash("bank", "123456", "SAMP0000002")
    assert account != keyed_hash("bank", "123456", "OTHR0000001")
    settings.SECRET_KEY = "another"
    assert account != keyed_hash("bank", "000123456", "SAMP0000001")
