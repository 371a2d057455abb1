"""All that the editor needs to show one transcript."""

from typing import Any

from collector.checks.review.reviewer import Reviewer
from collector.recordings.playback import has_video
from collector.transcripts import desk, editing, guidelines
from collector.transcripts.models import Transcript

HISTORY = 30


def opened(transcript: Transcript, reviewer: Reviewer, video_path: str) -> dict[str, Any]:
    editing.begin(transcript)
    recording, mode = transcript.recording, desk.mode(transcript, reviewer)
    rules = guidelines.current(reviewer.campaign)
    queue = desk.to_check(reviewer) if mode == desk.CHECK else desk.to_edit(reviewer)
    revisions = transcript.revisions.select_related("author").defer("document").order_by("-pk")
    return {
        "id": recording.uuid,
        "state": transcript.state,
        "mode": mode,
        "version": transcript.version,
        "last_change": transcript.last_change,
        "duration_ms": recording.duration_ms,
        "language": reviewer.campaign.language,
        "speaker": recording.speaker.pseudonym if recording.speaker else "",
        "stimulus": recording.stimulus,
        "video": video_path if has_video(recording) else None,
        "document": transcript.document,
        "machine": transcript.baseline,
        "guidelines": rules.text,
        "tags": rules.tags,
        "history": [
            {
                "author": str(each.author),
                "action": each.action,
                "at": each.saved_at,
                "note": each.note,
            }
            for each in revisions[:HISTORY]
        ],
        "next": queue.exclude(pk=transcript.pk).values_list("recording__uuid", flat=True).first(),
    }
