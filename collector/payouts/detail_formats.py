"""Checks payment details as people type them, and writes each account one way."""

import re
import unicodedata

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from collector.core.refusals import Refusal
from collector.payouts.models import Details

Method = Details.Method
UPI = re.compile(r"[a-z0-9][a-z0-9._-]{1,63}@[a-z][a-z0-9]{1,31}")
PHONE = re.compile(r"\+?[0-9]{8,15}")
ACCOUNT = re.compile(r"(?=.*[0-9]{4})[A-Z0-9]{6,34}")
IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
IFSC = re.compile(r"[A-Z]{4}0[A-Z0-9]{6}")
BANK_CODE = re.compile(r"[A-Z0-9]{3,15}")
# What RazorpayX takes for a payee's name, and starting with no sign that makes a formula.
INDIAN_HOLDER = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9][A-Za-z0-9 '_/().-]{1,48}[A-Za-z0-9.]")
# Enough of a phone number to know it with or without its country code.
PHONE_TAIL = 9


class BadDetails(Refusal):
    """A refusal of payment details that names the field at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__("invalid_details", message)
        self.field = field


def clean(method: str, holder: str, number: str, provider: str, currency: str) -> dict[str, str]:
    """Return the details in their standard form, or raise `BadDetails`."""
    holder = _clean_holder(holder, currency)
    number = _standard_number(method, number)
    if method == Method.UPI:
        provider = ""
        _require(UPI.fullmatch(number), "number", _("A UPI ID looks like name@bank."))
    elif method == Method.MOBILE:
        _require(PHONE.fullmatch(number), "number", _("A mobile number has 8 to 15 digits."))
        provider = _clean_text(
            "provider", provider, 40, _("Write the name of the mobile money service.")
        )
    elif method == Method.BANK:
        provider = _compact(provider, "-").upper()
        _check_bank(number, provider, currency)
    else:
        raise BadDetails("method", _("Choose UPI, mobile money or a bank account."))
    return {"method": method, "holder": holder, "number": number, "provider": provider}


def banks_take(holder: str, currency: str) -> bool:
    """Return whether a payout file in this currency can carry this account holder's name."""
    return currency != "INR" or bool(INDIAN_HOLDER.fullmatch(holder))


def keyed_hash(method: str, number: str, provider: str) -> str:
    """Return a keyed hash that is the same for every spelling of one account."""
    name = number.partition("@")[0]
    if method == Method.BANK:  # A bank's branches share one run of account numbers.
        account = f"bank {provider[:4]} {number.lstrip('0')}"
    elif PHONE.fullmatch(name):  # One phone number has a UPI ID in each app.
        account = f"phone {name[-PHONE_TAIL:]}"
    else:
        account = f"upi {number}"
    return salted_hmac("payment details", account, algorithm="sha256").hexdigest()[:32]


def is_number_of(details: Details, typed: str) -> bool:
    """Return whether this is the account's number or UPI ID, in any spelling."""
    method, provider = details.method, details.provider
    tried = _standard_number(method, typed)
    return bool(tried) and keyed_hash(method, tried, provider) == keyed_hash(
        method, details.number, provider
    )


def _standard_number(method: str, number: str) -> str:
    if method == Method.UPI:
        return _compact(number, "").lower()
    return _compact(number, "-().") if method == Method.MOBILE else _compact(number, "-").upper()


def _clean_holder(holder: str, currency: str) -> str:
    if currency == "INR":  # Undo what keyboards and pasting do to Latin letters.
        holder = " ".join(_compact(word, "") for word in re.sub("[‘’]", "'", holder).split())
    holder = _clean_text("holder", holder, 120, _("Write the name that is on the account."))
    if banks_take(holder, currency):
        return holder
    letters = _("Write the name in English letters (A to Z), as the bank has it.")
    _require(holder.isascii() and any(map(str.isalpha, holder)), "holder", letters)
    _require(3 <= len(holder) <= 50, "holder", _("Banks take a name of 3 to 50 letters."))
    raise BadDetails("holder", _("Leave out signs such as , & and @. Banks do not take them."))


def _check_bank(number: str, code: str, currency: str) -> None:
    is_iban = bool(IBAN.fullmatch(number)) and currency != "INR"
    is_valid = _iban_checksum_ok(number) if is_iban else ACCOUNT.fullmatch(number)
    _require(is_valid, "number", _("That account number is not right. Check each digit."))
    if currency == "INR":
        message = _("An IFSC has 11 characters, and the fifth is a zero.")
        _require(IFSC.fullmatch(code), "provider", message)
    elif code or not is_iban:
        message = _("Write the code of the bank or branch, in letters and digits.")
        _require(BANK_CODE.fullmatch(code), "provider", message)


def _iban_checksum_ok(iban: str) -> bool:
    return int("".join(str(int(c, 36)) for c in iban[4:] + iban[:4])) % 97 == 1


def _clean_text(field: str, text: str, most: int, message: str) -> str:
    """Return printable text on one line, of at most `most` characters, or raise `BadDetails`."""
    text = " ".join(text.split())
    printable = not any(unicodedata.category(c) in ("Cc", "Cs", "Cn") for c in text)
    _require(0 < len(text) <= most and printable, field, message)
    # A spreadsheet that cuts a CSV at semicolons would start a new cell there.
    _require(";" not in text, field, _("Leave out the semicolon."))
    return text


def _compact(text: str, dropped: str) -> str:
    """Strip spaces, `dropped` and the invisible marks of pasting, and make all digits ASCII."""
    return "".join(
        str(unicodedata.decimal(c, c))
        for c in unicodedata.normalize("NFKC", text)
        if not c.isspace() and c not in dropped and unicodedata.category(c) != "Cf"
    )


def _require(condition: object, field: str, message: str) -> None:
    if not condition:
        raise BadDetails(field, message)
