"""Writes a batch for the bank, so that names and account numbers arrive as the text they are."""

import csv
import io
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction

from accounts.models import User
from collector.core.refusals import Conflict, Refusal
from collector.core.spreadsheets import (
    CSV_CONTENT_TYPE,
    XLSX_CONTENT_TYPE,
    escape_formula,
    text_cell,
)
from collector.payouts import sending
from collector.payouts.models import Batch, Payment, reference_of
from collector.payouts.money import as_decimal

HEADER = ("reference", "name", "method", "account", "bank_or_service", "amount", "currency")
WIDTHS = (14, 30, 9, 30, 18, 12, 10)

Rows = list[tuple[str | Decimal, ...]]


class BankFile(NamedTuple):
    name: str
    content_type: str
    content: bytes

    @property
    def headers(self) -> dict[str, str]:
        disposition = f'attachment; filename="{self.name}"'
        return {"Content-Type": self.content_type, "Content-Disposition": disposition}


def download(batch: Batch, kind: str, user: User, *, again: bool = True) -> BankFile:
    """Return a bank file of the batch's payments that are still owed, and mark them sent.

    Without `again`, a batch that was downloaded before is refused.
    """
    if kind not in FORMATS:
        raise Refusal("invalid", f"The format is one of: {', '.join(FORMATS)}.")
    if not (rows := _send(batch, user, again)):
        message = "Nothing is left to send: each payment is paid, failed or cancelled."
        raise Conflict("nothing_to_send", message)
    suffix, content_type, write = FORMATS[kind]
    name = f"{batch.campaign.slug}-batch-{batch.number}{suffix}"
    return BankFile(name, content_type, write(rows))


@transaction.atomic
def _send(batch: Batch, user: User, again: bool) -> Rows:
    """Send the batch, and return a row for each payment that is then in flight."""
    batch.campaign.lock()
    payments = batch.payments.filter(state=Payment.State.SENT).order_by("pk")
    if not again and payments.exists():
        message = "This batch was downloaded before. If the bank gets it twice, it pays twice."
        raise Conflict("downloaded", message)
    sending.send(batch, user)
    details = [f"details__{field}" for field in ("holder", "method", "number", "provider")]
    return [
        (reference_of(pk), *text, as_decimal(hundredths), batch.currency)
        for pk, hundredths, *text in payments.values_list("pk", "hundredths", *details)
    ]


def _write_xlsx(rows: Rows) -> bytes:
    import openpyxl  # Slow to load, and every start of the web server would wait for it.

    book = openpyxl.Workbook()
    sheet = book.active
    for letter, width in zip("ABCDEFG", WIDTHS, strict=True):
        sheet.column_dimensions[letter].width = width
    for number, row in enumerate([HEADER, *rows], 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, value)
            if isinstance(value, Decimal):
                cell.number_format = "0.00"
            else:  # openpyxl would take a leading "=" for a formula.
                cell.data_type, cell.number_format = "s", "@"
    book.save(content := io.BytesIO())
    return content.getvalue()


def _write_csv(rows: Rows, escape: Callable[[str], str], encoding: str) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(HEADER)
    writer.writerows([escape(it) if isinstance(it, str) else it for it in row] for row in rows)
    return text.getvalue().encode(encoding)


FORMATS: dict[str, tuple[str, str, Callable[[Rows], bytes]]] = {
    "xlsx": (".xlsx", XLSX_CONTENT_TYPE, _write_xlsx),
    "csv": (".csv", CSV_CONTENT_TYPE, lambda rows: _write_csv(rows, text_cell, "utf-8-sig")),
    "bank-csv": (
        "-upload-unopened.csv",
        CSV_CONTENT_TYPE,
        lambda rows: _write_csv(rows, escape_formula, "utf-8"),
    ),
}
