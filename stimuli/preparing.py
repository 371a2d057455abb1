"""Reads, renders and stores pictures on every core, without touching the database."""

import hashlib
import os
from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from stimuli.renditions import BadPictureError, render
from stimuli.report import InputError, Problem
from stimuli.sources import SourceFile


class Prepared(NamedTuple):
    name: str
    digest: str
    rendition: str = ""  # Empty if the pool has this picture already.
    width: int = 0
    height: int = 0


def prepare_all(
    pictures: Iterable[list[SourceFile]], digest_by_name: Mapping[str, str]
) -> Iterator[Prepared | Problem]:
    """One result for each list of same-named files, in order."""
    known = set(digest_by_name.values())
    # Threads, as a Celery worker may not start processes. The spare ones wait on storage.
    threads = (os.cpu_count() or 1) + 2
    with ThreadPoolExecutor(threads) as executor:
        running: deque[Future[Prepared | Problem]] = deque()
        for copies in pictures:
            running.append(executor.submit(_prepare, copies, digest_by_name, known))
            if len(running) > 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _prepare(
    copies: list[SourceFile], digest_by_name: Mapping[str, str], known: Container[str]
) -> Prepared | Problem:
    file, name = copies[0], copies[0].name
    try:
        data = file.read()
        # Kaggle's zip holds each picture twice, which is harmless. Two pictures with one name
        # would share captions and a name in releases.
        if rival := next((other for other in copies[1:] if other.read() != data), None):
            return Problem(file.path, f"{rival.path} differs but has the same name; rename one")
        digest = hashlib.sha256(data).hexdigest()
        if digest_by_name.get(name, digest) != digest:
            return Problem(file.path, "the pool has a different picture of this name; rename it")
        if digest in known:
            return Prepared(name, digest)
        rendition = render(data)
    except (InputError, BadPictureError) as error:
        return Problem(file.path, str(error))
    stored_as = default_storage.save(rendition.storage_name, ContentFile(rendition.jpeg))
    return Prepared(name, digest, stored_as, rendition.width, rendition.height)
