"""Opens, saves, submits, checks and skips a transcript.

A change counts only if it was made on the latest version.
"""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, cast
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from collector.core.refusals import Conflict, Gone, NotAllowed, Refusal
from collector.payouts import work
from collector.recordings.models import Recording
from collector.recordings.playback import has_video
from collector.review.reviewer import Reviewer
from collector.transcripts import access, documents, drafts, guidelines, parts
from collector.transcripts.documents import Document
from collector.transcripts.models import Revision, Skip, Transcript
from qc.scoring.edits import word_edits

Action, State = Revision.Action, Transcript.State
SITTING = timedelta(minutes=10)
SKIP = "skip"
ALLOWED = {
    access.EDIT: (Action.EDIT, Action.SUBMIT, SKIP),
    access.CHECK: (Action.EDIT, Action.APPROVE, Action.RETURN, SKIP),
}
LEADS_TO: dict[str, str] = {
    Action.SUBMIT: State.SUBMITTED,
    Action.APPROVE: State.VERIFIED,
    Action.RETURN: State.RETURNED,
}
HISTORY_SHOWN = 30


@dataclass(frozen=True)
class Change:
    """One save from the editor."""

    id: UUID
    version: int  # The one that it was made on.
    document: Any
    action: str = Action.EDIT
    note: str = ""
    active_ms: int = 0
    reason: str = ""  # For a skip.


def open_transcript(transcript: Transcript, reviewer: Reviewer, video_path: str) -> dict[str, Any]:
    """Return all that the editor needs to show a transcript, setting its baseline if need be."""
    begin(transcript)
    recording, mode = transcript.recording, access.mode(transcript, reviewer)
    rules = guidelines.current(reviewer.campaign)
    queue = access.to_check(reviewer) if mode == access.CHECK else access.to_edit(reviewer)
    revisions = transcript.revisions.select_related("author").defer("document").order_by("-pk")
    return {
        "id": recording.uuid,
        "release_id": recording.release_id,
        "state": transcript.state,
        "mode": mode,
        "version": transcript.version,
        "last_change": transcript.last_change,
        "duration_ms": recording.duration_ms,
        "spans": transcript.spans,
        "rejected": recording.status == Recording.Status.REJECTED,
        "language": recording.language,
        "speaker": recording.speaker.pseudonym if recording.speaker else "",
        "stimulus": recording.stimulus,
        "video": video_path if has_video(recording) else None,
        "document": transcript.document,
        "machine": transcript.baseline,
        "guidelines": rules.text,
        "tags": rules.tags,
        "standard_spelling": rules.standard_spelling,
        "history": [
            {
                "author": str(each.author),
                "action": each.action,
                "at": each.saved_at,
                "note": each.note,
            }
            for each in revisions[:HISTORY_SHOWN]
        ],
        "next": queue.exclude(pk=transcript.pk).values_list("recording__uuid", flat=True).first(),
    }


def begin(transcript: Transcript) -> None:
    """Set the draft that work begins from: the newest, until somebody saves a change."""
    if transcript.revisions.exists():
        return
    baseline = drafts.baseline_of(transcript.recording, transcript.spans)
    if baseline != transcript.baseline:
        # A tab that has the old one open must not save over the new one unawares.
        is_replaced = transcript.document not in (None, baseline["document"])
        unchanged = Transcript.objects.filter(
            pk=transcript.pk, version=transcript.version, changed_at=transcript.changed_at
        )
        unchanged.update(
            baseline=baseline,
            document=baseline["document"],
            version=transcript.version + is_replaced,
        )
        transcript.refresh_from_db()
        if transcript.baseline is None:  # It was moved or widened at that moment.
            begin(transcript)


@transaction.atomic
def apply(pk: int, reviewer: Reviewer, change: Change) -> Transcript:
    """Save a change and move the transcript to its next state. Repeating one changes nothing.

    Any but a mere edit needs the campaign's lock, since it can change what is owed.
    """
    transcript = Transcript.objects.select_for_update().filter(pk=pk).first()
    if transcript is None:
        raise Gone("deleted", "This recording has been withdrawn.")
    if transcript.last_change == change.id:
        return transcript
    if transcript.version != change.version or transcript.baseline is None:
        raise Conflict(
            "changed_elsewhere", "This transcript was changed in another tab, or by someone else."
        )
    mode = access.mode(transcript, reviewer)
    if change.action not in ALLOWED.get(mode, ()):
        raise NotAllowed("not_yours", _refusal_message(transcript, reviewer, mode))
    duration_ms, is_check = transcript.recording.duration_ms or 0, mode == access.CHECK
    document = documents.validated(change.document, duration_ms, transcript.spans)
    _require_ready(transcript, document, change)
    if change.action == SKIP:
        _skip(transcript, reviewer, change, document, is_check)
    else:
        _record_revision(transcript, reviewer, change, document, is_check)
        if is_check:
            transcript.checker, transcript.claimed_until = reviewer.user, None
    if change.action == Action.SUBMIT:
        transcript.draft_model = transcript.baseline["model"]
    if change.action in LEADS_TO:
        _note_work(transcript, reviewer, change.action)
    transcript.state = LEADS_TO.get(change.action, transcript.state)
    transcript.document, transcript.personal = document, documents.personal_spans(document) or None
    transcript.version, transcript.last_change = change.version + 1, change.id
    transcript.changed_at = timezone.now()
    holders = ["transcriber", "checker", "claimed_until"]
    content = ["state", "document", "personal", "draft_model"]
    transcript.save(update_fields=[*holders, *content, "version", "last_change", "changed_at"])
    return transcript


def _note_work(transcript: Transcript, reviewer: Reviewer, action: str) -> None:
    """Record a submission or a check for pay. Parts verified before a widening are not new work."""
    which = (reviewer.campaign, reviewer.user, transcript.pk, transcript.audio_ms)
    if action != Action.SUBMIT:
        work.note_check(*which, verified=action == Action.APPROVE)
        return
    verified = transcript.revisions.filter(action__in=(Action.APPROVE, Action.CORRECT))
    narrower = verified.filter(spans_ms__lt=transcript.audio_ms).values_list("spans_ms", flat=True)
    work.note_submission(*which, transcript.audio_ms - max(filter(None, narrower), default=0))


def _refusal_message(transcript: Transcript, reviewer: Reviewer, mode: str) -> str:
    if transcript.state == State.VERIFIED:
        return "This transcript is verified. A coordinator can reopen it."
    if transcript.recording.speaker_id in reviewer.barred:
        return "This is your own voice, so someone else must work on it."
    if not reviewer.may_work_on(None, transcript.recording.language):
        return "This is not in one of your languages, so someone else must work on it."
    if transcript.state == State.SUBMITTED:
        if transcript.is_claimed and transcript.checker_id != reviewer.user.pk:
            return "Someone else is checking this transcript."
        return "This transcript has been submitted, and a second person must check it."
    return (
        "Submit it first." if mode == access.EDIT else "Someone else is working on this transcript."
    )


def _require_ready(transcript: Transcript, document: Document, change: Change) -> None:
    """Refuse a return or a skip that does not say why, and unfinished work that is passed on."""
    if change.action == Action.RETURN and not change.note.strip():
        raise Refusal("no_note", "Say what needs to change before you return it.")
    if change.action == SKIP and change.reason not in Skip.Reason.values:
        raise Refusal("no_reason", "Choose a reason before you skip it.")
    if change.reason == Skip.Reason.OTHER and not change.note.strip():
        raise Refusal("no_note", "Say why you are skipping it.")
    if change.action not in (Action.SUBMIT, Action.APPROVE):
        return
    if unreviewed := sum(not segment["reviewed"] for segment in document["segments"]):
        raise Refusal("unreviewed", f"Review every segment first. Still to do: {unreviewed:,}.")
    for number, segment in enumerate(document["segments"], 1):
        if segment["personal"] or "standard_text" not in segment:
            continue
        if not segment["text"].strip():
            raise Refusal("no_words", f"Segment {number} has a standard spelling, but no words.")
        if segment.get("standard_stale"):
            advice = f"Check the standard spelling of segment {number}, whose words have changed."
            raise Refusal("standard_stale", advice)
    spans = parts.or_whole(transcript.spans, transcript.recording.duration_ms)
    for number, (start, end) in enumerate(spans, 1):
        if not documents.has_words(document, start, end):
            which = f"Part {number}" if transcript.spans else "This transcript"
            advice = "If nobody speaks, write a tag such as [noise], or skip it."
            raise Refusal("no_words", f"{which} has no words. {advice}")


def _skip(
    transcript: Transcript, reviewer: Reviewer, change: Change, document: Document, is_check: bool
) -> None:
    """Take the transcript out of this person's hands, keeping whatever they changed."""
    if document != transcript.document:
        edit = replace(change, action=Action.EDIT, note="")
        _record_revision(transcript, reviewer, edit, document, is_check)
    transcript.skips.create(
        user=reviewer.user, is_check=is_check, reason=change.reason, note=change.note
    )
    transcript.checker = None
    if not is_check:
        transcript.transcriber = None


def _record_revision(
    transcript: Transcript, reviewer: Reviewer, change: Change, document: Document, is_check: bool
) -> None:
    """Store the change as a revision. One person's edits within a SITTING share one."""
    now, action = timezone.now(), change.action
    revision = Revision(transcript=transcript, author=reviewer.user, is_check=is_check)
    last = transcript.revisions.defer("document").last()
    if action == Action.EDIT and last and last.started_at > now - SITTING:
        revision = last if (last.action, last.author_id) == (action, reviewer.user.pk) else revision
    if action == Action.SUBMIT:
        drafted = cast(drafts.Baseline, transcript.baseline)["document"]
        revision.words, revision.word_edits = _word_edits(drafted, document)
    if action == Action.APPROVE:
        submitted = transcript.revisions.filter(action=Action.SUBMIT).latest("pk").document
        revision.words, revision.word_edits = _word_edits(submitted, document)
        readings = documents.pieces, documents.standard_texts
        if any(read(submitted) != read(document) for read in readings):
            action = Action.CORRECT
    revision.action, revision.document, revision.note = action, document, change.note
    revision.active_ms, revision.saved_at = revision.active_ms + change.active_ms, now
    revision.spans_ms = transcript.spans_ms
    revision.save()


def _word_edits(before: Document, after: Document) -> tuple[int, int]:
    """Return the number of words in `after`, and how many edits they are from `before`."""
    return word_edits(documents.text_of(after), documents.text_of(before))
