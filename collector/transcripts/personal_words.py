"""Erases the words that a transcript marks as personal from the rows that hold them."""

import math
from typing import Any

from django.db.models import QuerySet

from collector.checks.models import Draft
from collector.recordings.models import Flag, Origin
from collector.transcripts.documents import PERSONAL
from collector.transcripts.masking import Mask
from collector.transcripts.models import Transcript
from collector.transcripts.scoring import outputs
from collector.transcripts.scoring.models import Output

DRAFT_FIELDS = ("text", "standard_text", "pieces", "words", "matched")


def mask_of(recording_pk: int) -> Mask | None:
    """Return the mask of a recording's personal marks, if it has any."""
    found: Any = _if_marked(recording_pk).values_list("document", "spans").first()
    return Mask(*found) if found else None


def hide(transcript: Transcript) -> None:
    """Take them out of the checks' results, or give the draft back once no mark is left.

    Not sooner: a mark whose row was typed over no longer says which words it hides.
    """
    pk, rows = transcript.pk, Draft.objects.filter(pk=transcript.pk)
    whole = rows.values(*DRAFT_FIELDS).first()
    kept: Any = transcript.draft_to_restore
    if whole and kept and kept["masked"] == whole["text"]:  # No check has made a new draft since.
        whole = {**whole, **kept["whole"]}
        if not transcript.personal:
            rows.update(**kept["whole"])
    _erase_from_checks(pk)
    masked = rows.values(*DRAFT_FIELDS).first()
    kept = {"whole": whole, "masked": masked["text"]} if masked and masked != whole else None
    transcript.draft_to_restore = kept
    transcript.save(update_fields=["draft_to_restore"])


def erase(transcript: Transcript) -> None:
    """Erase them for good, from the transcript and every other text of its recording.

    Hold the campaign's lock and the transcript's. The version stays, so an open editor can save.
    """
    stored: Any = transcript
    mask, pk = Mask(stored.document, stored.spans), transcript.pk
    _erase_from_checks(pk)
    for origin in Origin.objects.filter(pk=pk).exclude(words=[]):
        Origin.objects.filter(pk=pk).update(words=mask.pieces(origin.words))
    written = Output.objects.filter(recording=pk)
    kept = outputs.masked(mask, list(written))
    written.exclude(pk__in=[row.pk for row in kept]).delete()
    Output.objects.bulk_update(kept, ["text"])
    for revision_pk in list(transcript.revisions.values_list("pk", flat=True)):
        row = transcript.revisions.filter(pk=revision_pk)  # One at a time, as each can be large.
        before = row.values("document", "note").get()
        after = {"document": mask.document(before["document"]), "note": mask.remark(before["note"])}
        if after != before:
            row.update(**after)
    for skip in transcript.skips.exclude(note=""):
        transcript.skips.filter(pk=skip.pk).update(note=mask.remark(skip.note))
    drafted = stored.baseline["document"]
    stored.baseline["document"] = masked = mask.document(drafted)
    for old, new in zip(drafted["segments"], masked["segments"], strict=True):
        if old["text"] != new["text"]:  # Its words are no longer in the places that were noted.
            stored.baseline.get("doubtful", {}).pop(str(old["id"]), None)
    stored.document = mask.own_document(stored.document)
    transcript.draft_to_restore = None
    transcript.save(update_fields=["baseline", "document", "draft_to_restore"])


def mask_draft(instance: Draft, **_signal: object) -> None:
    """Mask a draft that is about to be saved, so that a new check cannot bring the words back."""
    if mask := mask_of(instance.pk):
        whole = instance.pieces or [[0, math.inf, instance.text]]
        pieces = mask.pieces(whole)
        instance.words = mask.words(instance.words, whole)
        instance.text = " ".join(piece[2].strip() for piece in pieces)
        instance.standard_text = ""  # Its words cannot be matched with the marked ones.
        instance.pieces = instance.pieces and pieces
        instance.matched = [word for word in instance.matched if mask.remark(word) == word]


def mask_flag(instance: Flag, **_signal: object) -> None:
    """Drop the quotation from a marked recording's flag that is about to be saved.

    A phrase is too short to align, so all of it goes.
    """
    if "phrase" in instance.evidence and _if_marked(instance.recording_id).exists():
        instance.evidence = instance.evidence | {"phrase": PERSONAL}


def _erase_from_checks(recording_pk: int) -> None:
    """Erase them from the draft and the flags, which staff see outside the editor."""
    # Saving masks both: see `mask_draft` and `mask_flag`.
    for draft in Draft.objects.filter(pk=recording_pk):
        draft.save(update_fields=DRAFT_FIELDS)
    for flag in Flag.objects.filter(recording=recording_pk, evidence__has_key="phrase"):
        flag.save(update_fields=["evidence"])


def _if_marked(recording_pk: int | None) -> QuerySet[Transcript]:
    return Transcript.objects.filter(recording=recording_pk, personal__isnull=False)
