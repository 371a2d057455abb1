"""Defines what Batao needs of a storage.

Any failure is an OSError, and a missing file is a FileNotFoundError.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.core.files.storage import Storage

CHUNK = 256 * 1024


class Stored(NamedTuple):
    """One file in a storage's listing."""

    name: str
    size: int
    changed_at: datetime


class Store(Storage, ABC):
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

    def link_origin(self) -> str:
        """Return the scheme and host of signed links, or "" if there are none."""
        return ""

    def drop_unfinished(self, folder: str) -> None:
        """Remove what killed writers left under a folder, if `walk` does not show it."""
