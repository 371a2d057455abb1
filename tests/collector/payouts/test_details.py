import pytest

from collector.payouts.detail_formats import BadDetails, clean, keyed_hash
from collector.payouts.models import Details


@pytest.mark.parametrize(
    ("method", "number", "provider", "currency", "kept", "masked"),
    [
        ("upi", " Sample.12@Bank\u200b", "", "INR", "sample.12@bank", "••••.12@bank"),
        ("upi", "asha@bank", "", "INR", "asha@bank", "••••@bank"),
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
        (("cheque", "Asha", "1", "", "INR"), "method"),
        (("upi", " ", "sample@bank", "", "INR"), "holder"),
        (("upi", "A;=1+1", "sample@bank", "", "INR"), "holder"),
        (("upi", "A\x07", "sample@bank", "", "INR"), "holder"),
        (("upi", "Asha", "sample@example.org", "", "INR"), "number"),
        (("mobile", "Asha", "12345", "Wallet", "INR"), "number"),
        (("mobile", "Asha", "9000000001", "", "INR"), "provider"),
        (("bank", "Asha", "1.23457E+11", "SAMP0000001", "INR"), "number"),
        (("bank", "Asha", "123456789", "SAMPO000001", "INR"), "provider"),
        (("bank", "Asha", "GB82WEST12345698765433", "", "GBP"), "number"),
    ],
)
def test_a_mistake_names_its_field(given, field):
    with pytest.raises(BadDetails) as refused:
        clean(*given)
    assert refused.value.field == field


@pytest.mark.parametrize(
    ("typed", "currency", "kept"),
    [
        (" Mary  D’Souza\u200b", "INR", "Mary D'Souza"),
        ("Ｒam K.", "INR", "Ram K."),
        ("Asha W/O Ram", "INR", "Asha W/O Ram"),
        ("a" * 50, "INR", "a" * 50),
        ("আশা দেবী", "BDT", "আশা দেবী"),
    ],
)
def test_a_name_is_kept_as_a_payout_file_can_carry_it(typed, currency, kept):
    assert clean("upi", typed, "sample@bank", "", currency)["holder"] == kept


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("आशा देवी", "English letters"),
        ("José", "English letters"),
        ("9000000001", "English letters"),
        ("Om", "3 to 50"),
        ("a" * 51, "3 to 50"),
        ("Asha & Ram", "Leave out signs"),
        ("Asha-", "Leave out signs"),
        ("-Asha", "Leave out signs"),
    ],
)
def test_a_name_that_indian_banks_refuse_is_refused_with_the_cause(typed, cause):
    with pytest.raises(BadDetails, match=cause) as refused:
        clean("upi", typed, "sample@bank", "", "INR")
    assert refused.value.field == "holder"


def test_one_account_is_known_in_any_spelling_and_under_no_other_key(settings):
    account = keyed_hash("bank", "000123456", "SAMP0000001")
    assert account == keyed_hash("bank", "123456", "SAMP0000002")
    assert account != keyed_hash("bank", "123456", "OTHR0000001")
    settings.SECRET_KEY = "another"
    assert account != keyed_hash("bank", "000123456", "SAMP0000001")
