"""Turns the visible sheets of an xlsx workbook into records of text.

Each part of the workbook is measured first, since openpyxl makes an object of every tag in it.
"""

import io
import re
import zipfile
from contextlib import suppress
from datetime import date, datetime, time
from typing import IO, Any, NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

from qc.files import InputError
from qc.files.delimited import Record
from qc.files.zips import open_zip

MAX_TAGS_AT_ONCE = 300_000  # In a part that is read whole, such as the styles, or in one row.
PIECE = 500_000  # Bytes. A cell holds at most 32,767 characters, so a whole piece has a tag.
ROW = "http://schemas.openxmlformats.org/spreadsheetml/2006/main row"
MERGE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main mergeCell"
STRING = "http://schemas.openxmlformats.org/spreadsheetml/2006/main si"

MAX_UNPACKED_BYTES = 150_000_000
MAX_CELLS = 3_000_000
MAX_PARTS = 5_000
MAX_TAGS = 4_000_000
TAGS_A_ROW = 200


class Worksheet(NamedTuple):
    records: list[Record]
    merged: dict[tuple[int, int], int]  # The last row of a merged cell, by its row and its index.


def read_worksheets(name: str, data: bytes, max_rows: int) -> dict[str, Worksheet]:
    """Return each visible sheet, by its title."""
    # Slow to load, and most imports never need it.
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils import range_boundaries

    try:
        archive = open_zip(io.BytesIO(data), MAX_PARTS, f"{name} has too many parts.")
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES or any(
            part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts
        ):
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
        reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        max_tags = min(MAX_TAGS, TAGS_A_ROW * max(max_rows, 5_000))
        reader.archive = measured = _MeasuredArchive(name, archive, max_tags)
        reader.read()
        sheets = {}
        for title, records in _read_visible_sheets(name, reader.wb).items():
            ranges = map(
                range_boundaries, measured.merged.get(reader.wb[title]._worksheet_path, ())
            )
            merged = {(top, left - 1): bottom for left, top, _right, bottom in ranges}
            sheets[title] = Worksheet(records, merged)
        return sheets
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(
            f"{name} is not a readable xlsx workbook. Save it again as xlsx, with no password."
        ) from error


def _read_visible_sheets(name: str, workbook: Any) -> dict[str, list[Record]]:
    sheets: dict[str, list[Record]] = {}
    cells_seen = characters = 0

    def counted(text: str) -> str:
        """Count the text toward the limit, since one stored text can fill any number of cells."""
        nonlocal characters
        characters += len(text)
        if characters > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} holds more than {MAX_UNPACKED_BYTES // 10**6} MB of text.")
        return text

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
                sheets[sheet.title].append(
                    (number, [counted(_cell_text(cell)) for cell in row], None)
                )
    return sheets


def _cell_text(cell: Any) -> str:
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


class _MeasuredArchive:
    """A stand-in for the zip that refuses a part with too many tags.

    openpyxl calls `open` for the parts that it streams, and `read` for the rest.
    """

    def __init__(self, name: str, archive: ZipFile, max_tags: int) -> None:
        self.name, self.archive, self.max_tags = name, archive, max_tags
        self.tags = 0
        self.streamed: set[str] = set()
        self.merged: dict[str, list[str]] = {}  # Ranges, by part. openpyxl does not stream them.

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self.archive, attribute)

    def read(self, part: str) -> bytes:
        self._measure(part, ())
        with self.archive.open(part) as file:  # Bounded, as a zip can lie about sizes.
            return file.read(self.archive.getinfo(part).file_size)

    def open(self, part: str) -> IO[bytes]:
        if part not in self.streamed:
            self._measure(part, (ROW, STRING))
            self.streamed.add(part)
        return self.archive.open(part)

    def _measure(self, part: str, records: tuple[str, ...]) -> None:
        record_began = self.tags

        def count(tag: str, attributes: dict[str, str]) -> None:
            nonlocal record_began
            self.tags += 1 + len(attributes) // 4
            if tag == MERGE:
                self.merged.setdefault(part, []).append(attributes["ref"])
            if tag in records:
                record_began = self.tags
            if self.tags > self.max_tags or self.tags - record_began > MAX_TAGS_AT_ONCE:
                self._refuse()

        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = count
        parser.EntityDeclHandler = self._refuse  # An entity can stand for any amount of text.
        # openpyxl stops at the same fault, unless the part is a picture.
        with self.archive.open(part) as file, suppress(expat.ExpatError):
            while piece := file.read(PIECE):
                before = self.tags
                parser.Parse(piece)
                if len(piece) == PIECE and self.tags == before:
                    self._refuse()

    def _refuse(self, *_: Any) -> None:
        raise InputError(
            f'{self.name} is too large once unpacked. Save the sheet that you need as "CSV UTF-8".'
        )
