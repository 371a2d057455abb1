"""Turns the visible sheets of an xlsx workbook into records of text."""

import io
import re
import zipfile
from datetime import date, datetime, time
from typing import Any

from stimuli.report import InputError
from stimuli.sheet_text import Record

MAX_UNPACKED_BYTES = 150_000_000
MAX_CELLS = 3_000_000


def worksheets(name: str, data: bytes) -> dict[str, list[Record]]:
    import openpyxl  # Slow to load, and most imports never need it.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES or any(
            part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts
        ):
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
        return _read(name, openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(
            f"{name} is not a readable xlsx workbook. Save it again as xlsx, with no password."
        ) from error


def _read(name: str, workbook: Any) -> dict[str, list[Record]]:
    sheets: dict[str, list[Record]] = {}
    cells_seen = 0
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # Some programs declare a wrong size, which would hide rows.
        sheets[sheet.title] = []
        for number, row in enumerate(sheet.iter_rows(), 1):
            cells_seen += len(row) or 1
            if cells_seen > MAX_CELLS:
                raise InputError(f"{name} has more than {MAX_CELLS:,} cells.")
            if any(cell.value is not None for cell in row):
                sheets[sheet.title].append((number, [_text(cell) for cell in row], None))
    return sheets


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # "#REF!" is not anybody's text.
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | float) and value == int(value):
        # A format such as 000000 is how a spreadsheet keeps a number's leading zeros.
        width = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return str(int(value)).zfill(width)
    return str(value)
