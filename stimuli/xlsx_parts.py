"""Measures each part of a workbook before openpyxl makes an object of every tag in it."""

from contextlib import suppress
from typing import IO, Any
from xml.parsers import expat
from zipfile import ZipFile

from stimuli.report import InputError

MAX_TAGS_AT_ONCE = 300_000  # In a part that is read whole, such as the styles, or in one row.
PIECE = 500_000  # Bytes. A cell holds at most 32,767 characters, so a whole piece has a tag.
ROW = "http://schemas.openxmlformats.org/spreadsheetml/2006/main row"
STRING = "http://schemas.openxmlformats.org/spreadsheetml/2006/main si"


class MeasuredParts:
    """Stands in for the zip. openpyxl `open`s the parts that it streams, and `read`s the rest."""

    def __init__(self, name: str, archive: ZipFile, max_tags: int) -> None:
        self.name, self.archive, self.max_tags = name, archive, max_tags
        self.tags = 0
        self.streamed: set[str] = set()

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
