"""Defines what Batao needs of a storage.

Any failure is an OSError, and a missing file is a FileNotFoundError.
"""

import errno
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.core.files.storage import Storage

CHUNK = 256 * 1024


class Stored(NamedTuple):
    """One file in a storage's listing."""

    name: str
    size: int
    changed_at: datetime


class Refused(PermissionError):
    """The storage does not let Batao do something. `action` is the permission's name in S3."""

    def __init__(self, action: str, name: str) -> None:
        super().__init__(errno.EACCES, f"the bucket refused {action}", name)
        self.action = action


class OnlyHidden(Refused):
    """A deleted file can no longer be read by its name, but old versions or parts of it stay."""


class Store(Storage, ABC):
    """`delete` erases a file wholly: its old versions and half-written copies too."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names come from ids and hashes, so the same name always means the same thing.
        return name

    @abstractmethod
    def chunks(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """Yield a file's bytes, or a span of them, with no copy on the way."""

    @abstractmethod
    def walk(self, folder: str = "") -> Iterator[Stored]:
        """Yield every file under a folder, in no set order."""

    def signed_link(self, name: str, content_type: str, save_as: str = "") -> str | None:
        """Return a short-lived link to the file, or None if browsers cannot reach the storage."""
        return None

    def remains(self, folder: str = "") -> Iterator[Stored]:
        """Yield the deleted files of which the storage still keeps old versions or a marker."""
        return iter(())

    def unfinished(self, folder: str = "") -> Iterator[Stored]:
        """Yield the names that a writer began and has not finished, if `walk` does not show it."""
        return iter(())

    def left_behind(self, folder: str = "") -> Iterator[Stored]:
        """Yield `remains` and `unfinished`, as far as the storage lets Batao list them."""
        for listing in (self.remains, self.unfinished):
            with suppress(Refused):
                yield from listing(folder)
