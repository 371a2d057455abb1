"""What Batao needs of a storage. Any failure is an OSError; a missing file, FileNotFoundError."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.core.files.storage import Storage

CHUNK = 256 * 1024


class Stored(NamedTuple):
    name: str
    size: int
    changed_at: datetime


class Store(Storage, ABC):
    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names come from ids and hashes, so the same name always means the same thing.
        return name

    @abstractmethod
    def chunks(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """A file's bytes, or a span of them, with no copy on the way."""

    @abstractmethod
    def walk(self, folder: str = "") -> Iterator[Stored]:
        """Every file under a folder, in no set order."""

    def signed_link(self, name: str, content_type: str, save_as: str = "") -> str | None:
        """A short-lived address of the file, if browsers can reach this storage themselves."""
        return None

    def link_origin(self) -> str:
        """Where signed links point."""
        return ""

    def drop_unfinished(self, folder: str) -> None:
        """Removes what killed writers left under a folder, if `walk` does not show it."""
