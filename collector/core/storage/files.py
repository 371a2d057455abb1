"""Saves, reads and deletes stored files.

A storage failure is always our outage, never a finding about a take.
"""

import errno
import hashlib
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from django.conf import settings
from django.core.files import File
from django.utils.translation import gettext as _

from collector.core.refusals import Outage
from collector.core.storage import store
from collector.core.storage.base import OnlyHidden

log = logging.getLogger(__name__)

RESERVED_BYTES = 200 * 10**6


@contextmanager
def storage_access() -> Iterator[None]:
    """Raise any OSError as an Outage."""
    try:
        yield
    except OSError as error:
        log.warning("Storage failed: %s", error)
        message = _("The server cannot reach its storage right now (%s).")
        raise Outage("storage", message % (error.strerror or type(error).__name__)) from error


def require_free_space() -> None:
    """Raise an Outage if the disk is nearly full.

    Takes then wait on the phones, and the database keeps working.
    """
    with storage_access():
        if shutil.disk_usage(settings.DATA_DIR).free < RESERVED_BYTES:
            raise OSError(errno.ENOSPC, "the disk is nearly full")


def save(name: str, content: File) -> None:
    with storage_access():
        store().save(name, content)


@contextmanager
def reading(name: str) -> Iterator[File]:
    with storage_access(), store().open(name) as file:
        yield file


def chunks(name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    with storage_access():
        yield from store().chunks(name, start, stop)


def delete_folder(folder: str) -> bool:
    """Delete a folder's files as `delete` does, and what is left of earlier or unfinished ones."""
    with storage_access():
        names = {file.name for file in chain(store().walk(folder), store().left_behind(folder))}
    erased = [delete(name) for name in names]
    return all(erased)


def delete(name: str) -> bool:
    """Erase a file, with its old versions and half-written copies.

    Return False if the storage lets it only be hidden. The daily sweep then tries again.
    """
    with storage_access():
        try:
            store().delete(name)
        except OnlyHidden as error:
            log.error("%s is hidden but not erased: %s.", name, error.strerror)
            return False
    return True


def sha256(file: File) -> str:
    """Return a file's SHA-256, and leave the file at its start."""
    digest = size_and_sha256(file.chunks())[1]
    file.seek(0)
    return digest


@contextmanager
def reading_verified(name: str, expected_sha256: str) -> Iterator[File]:
    """Open a file, or raise an Outage that names it if it is missing or has changed.

    Whatever judges a take reads it this way: a decoder takes half a file for a shorter recording.
    """
    advice = "Bring it back with `batao restore --files`."
    with storage_access():
        try:
            file = store().open(name)
        except FileNotFoundError as error:
            raise Outage("storage", f"{name} is missing from storage. {advice}") from error
        with file:
            if sha256(file) != expected_sha256:
                raise Outage("storage", f"{name} changed in storage. {advice}")
            yield file


def size_and_sha256(
    chunks: Iterable[bytes], also: Callable[[bytes], object] = len
) -> tuple[int, str]:
    """Return the size and SHA-256 of a stream. `also` is called with each chunk."""
    size, digest = 0, hashlib.sha256()
    for chunk in chunks:
        size += len(chunk)
        digest.update(chunk)
        also(chunk)
    return size, digest.hexdigest()
