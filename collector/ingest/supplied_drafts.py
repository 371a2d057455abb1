"""Stores another system's text for a recording as its draft, or says why not."""

from collector.checks import drafting, scheduling
from collector.recordings.models import Recording
from collector.transcripts.scoring.outputs import SLACK_MS, Matched
from qc.files.text import one_line
from qc.speech import screening
from qc.speech.transcript import Transcript

UNKNOWN = "no such recording"
FAULTS = {screening.WRONG_SCRIPT: "in the wrong script", screening.LOOP: "a loop"}


def store(matched: Matched, pk: int, system: str) -> str:
    """Store one recording's text from a file. Return why it was not stored, or ""."""
    if not (recording := Recording.objects.filter(pk=pk).select_related("campaign").first()):
        return UNKNOWN
    stretches, length_ms = matched.stretches[pk], recording.duration_ms
    origin = scheduling.origin_of(recording)
    if recording.status == Recording.Status.REJECTED:
        return "the recording is rejected"
    if not length_ms:
        return "the recording is not measured yet"
    if origin.has_text or origin.words:
        return "the recording came with text or captions"
    if pk in matched.with_gaps or any(each.is_excerpt for each in stretches):
        return "only some clips of the recording"
    if any(it.start_ms >= length_ms or it.end_ms > length_ms + SLACK_MS for it in stretches):
        return "times past the end of the recording"
    # A release refuses two pieces over one span, as two people speaking at once would give.
    spans: dict[tuple[int, int], list[str]] = {}
    for start, end, text, _is_excerpt in stretches:
        if words := one_line(text):
            spans.setdefault((start, min(end or length_ms, length_ms)), []).append(words)
    if not spans:
        return "no words"
    pieces = [[start / 1000, end / 1000, " ".join(said)] for (start, end), said in spans.items()]
    text = " ".join(words for said in spans.values() for words in said)
    voiced_s, language = (recording.voiced_ms or 0) / 1000, recording.language
    draft = screening.screened(Transcript(text, pieces, None, None, system), voiced_s, language)
    if draft.fault:
        return FAULTS[draft.fault]
    return "" if drafting.store_draft(recording, draft) else UNKNOWN
