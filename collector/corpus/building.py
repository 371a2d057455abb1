"""Takes an archive from waiting to ready. A withdrawal can supersede it at any step."""

import time
from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet

from collector.corpus import freezing
from collector.corpus.models import Archive, Release
from collector.refusals import Conflict

PROGRESS_EVERY_S = 0.5
UNDER_WAY = (Archive.State.WAITING, Archive.State.BUILDING)


class Superseded(Conflict):
    def __init__(self) -> None:
        message = "The release changed while it was being written, as by a withdrawal. Try again."
        super().__init__("superseded", message)


def under_way(archive: Archive) -> QuerySet[Archive]:
    return Archive.objects.filter(pk=archive.pk, state__in=UNDER_WAY)


def reporter(archive: Archive, also: Callable[[int], None]) -> Callable[[int], None]:
    shown_at = 0.0

    def progress(done: int) -> None:
        nonlocal shown_at
        also(done)
        if time.monotonic() - shown_at > PROGRESS_EVERY_S:
            shown_at = time.monotonic()
            if not under_way(archive).update(done=done):
                raise Superseded

    return progress


def begin(archive: Archive, progress: Callable[[int], None]) -> None:
    if archive.release.state == Release.State.FREEZING:
        freezing.freeze(archive.release, progress)
    with transaction.atomic():
        archive.release.campaign.lock()
        if not under_way(archive).update(state=Archive.State.BUILDING, done=0):
            raise Superseded
        archive.refresh_from_db()
        archive.release.refresh_from_db()


@transaction.atomic
def finish(archive: Archive) -> None:
    release = archive.release
    release.campaign.lock()
    ready = {"state": Archive.State.READY, "size": archive.size, "datasheet": archive.datasheet}
    if not under_way(archive).update(**ready, audio_note=archive.audio_note):
        raise Superseded
    archive.state, release.state = Archive.State.READY, Release.State.FINAL
    release.save(update_fields=["state", "statistics"])


def fail(archive: Archive, cause: str) -> None:
    under_way(archive).update(state=Archive.State.FAILED, error=cause)
