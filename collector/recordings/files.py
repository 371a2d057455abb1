"""Stored audio. A storage failure is always our outage, never a finding about a take."""

import errno
import hashlib
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from collector.refusals import Outage

log = logging.getLogger(__name__)

RESERVED_BYTES = 200 * 10**6


@contextmanager
def _storage_access() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("Storage failed: %s", error)
        message = _("The server cannot reach its storage right now (%s).")
        raise Outage("storage", message % (error.strerror or type(error).__name__)) from error


def require_free_space() -> None:
    """Takes wait on the phones before the disk is full, so that the database keeps working."""
    with _storage_access():
        if shutil.disk_usage(settings.DATA_DIR).free < RESERVED_BYTES:
            raise OSError(errno.ENOSPC, "the disk is nearly full")


def save(name: str, content: File) -> None:
    with _storage_access():
        default_storage.save(name, content)


@contextmanager
def reading(name: str) -> Iterator[File]:
    with _storage_access(), default_storage.open(name) as file:
        yield file


def delete(name: str) -> None:
    with _storage_access():
        default_storage.delete(name)


def sha256(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def verify(name: str, expected: str) -> None:
    """Before blaming a take, make sure that these are the bytes that its speaker sent."""
    with reading(name) as file:
        if sha256(file) != expected:
            raise Outage("storage", f"{name} changed in storage. Restore it from a backup.")
