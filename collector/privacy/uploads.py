"""Notes whose each upload is before it is stored, so that one with no recording can be erased.

A phone can send a take again while its file is being erased. So an eraser first claims the name,
and an upload that meets a claim is not acknowledged: the phone keeps the take and sends it later.
"""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from collector.campaigns.models import Speaker
from collector.core import sql
from collector.core.columns import add_unless_there
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.privacy.models import Upload
from collector.recordings.models import Recording

# Far longer than storing a file or erasing one takes.
ABANDONED_AFTER = timedelta(hours=6)
DROP_UNLESS_CLAIMED = """
    DELETE FROM privacy_upload WHERE name = %s AND speaker_id IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM privacy_upload WHERE name = %s AND speaker_id IS NULL)
    RETURNING id, is_void
"""


def begin(speaker: Speaker, name: str) -> Upload:
    """Commit a note of an upload. Call it before the file is saved."""
    upload = Upload(speaker_id=speaker.pk, name=name)
    add_unless_there(upload)
    return upload


def note_failure(upload: Upload) -> None:
    """Keep only this try's note, so that retries during an outage do not pile up."""
    tries = Upload.objects.filter(name=upload.name, speaker=upload.speaker_id)
    tries.filter(pk__lt=upload.pk).delete()


def finish(upload: Upload) -> None:
    """Drop the notes of a file, in the transaction that adds its recording.

    Raise an Outage if the file may have been erased since this upload began, which must undo that
    transaction.
    """
    # A delete, since that waits for an eraser which is voiding the note at this moment.
    if (upload.pk, False) not in sql.rows(DROP_UNLESS_CLAIMED, upload.name, upload.name):
        raise Outage("storage", _("The server cannot reach its storage right now (%s).") % "busy")


def erase_of(speaker: Speaker) -> None:
    """Erase what a withdrawn speaker began to send, and no recording owns."""
    for name in set(Upload.objects.filter(speaker=speaker).values_list("name", flat=True)):
        erase(name, Q(speaker=speaker))


def abandoned() -> QuerySet[Upload]:
    """Return the notes that a killed process or a failed save left."""
    return Upload.objects.filter(began_at__lt=timezone.now() - ABANDONED_AFTER)


def erase(name: str, ended: Q | None = None) -> bool:
    """Erase an original, unless a recording owns it or it is on its way in.

    `ended` selects uploads that no longer count as on their way, besides abandoned ones. Return
    False if the storage lets the file only be hidden; its notes then stay for another try.
    """
    notes = Upload.objects.filter(name=name)
    over = Q(is_void=True) | Q(pk__in=abandoned()) | (ended or Q())
    claim = Upload.objects.create(name=name)
    try:
        voided = list(notes.filter(over).exclude(pk=claim.pk).values_list("pk", flat=True))
        notes.filter(pk__in=voided).update(is_void=True)
        # In this order: an upload that commits between the two is seen by one of them.
        is_wanted = notes.filter(is_void=False).exclude(speaker=None).exists() or _is_owned(name)
        if not is_wanted and not _delete(name):
            return False
        notes.filter(pk__in=voided).delete()
        return True
    finally:
        claim.delete()


def _delete(name: str) -> bool:
    try:
        return files.delete(name)
    finally:
        # Those that began meanwhile may have saved the file just before it went.
        Upload.objects.filter(name=name).exclude(speaker=None).update(is_void=True)


def _is_owned(name: str) -> bool:
    takes = Recording.objects.filter(sha256=name[-64:]).only("uuid", "sha256")
    return any(take.original_name == name for take in takes)
