"""Opens a zip, unless its list of members alone would fill the memory."""

import zipfile
from typing import IO, Any

from qc.files import InputError

MAX_ENTRY_BYTES = 250  # On average, with the member's name.


def open_zip(file: IO[bytes], max_members: int, refusal: str) -> zipfile.ZipFile:
    """Open a zip. Raise InputError with the text `refusal` if it lists too many members."""
    limited: Any = _LimitedReader(file, max_members, refusal)
    archive = zipfile.ZipFile(limited)
    archive.fp = file
    return archive


class _LimitedReader:
    """A file that refuses to read an oversized zip directory.

    zipfile reads its whole directory at once, and then makes an object of each entry.
    """

    def __init__(self, file: IO[bytes], max_members: int, refusal: str) -> None:
        self.file, self.max_members, self.refusal = file, max_members, refusal
        self.seek, self.tell = file.seek, file.tell

    def read(self, size: int = -1) -> bytes:
        if size > self.max_members * MAX_ENTRY_BYTES:
            raise InputError(self.refusal)
        data = self.file.read(size)
        if data.count(b"PK\1\2") > self.max_members:
            raise InputError(self.refusal)
        return data
