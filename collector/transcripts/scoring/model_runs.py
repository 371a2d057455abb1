"""Runs a recogniser on the clips that are scored, and times it."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from collector.campaigns.models import Campaign
from collector.checks.working_copies import load_clip
from collector.recognisers import catalogue
from collector.transcripts import gold_clips
from collector.transcripts.gold_clips import Passage
from collector.transcripts.scoring.models import Output

BATCH = 8
WARM_UP_MS = 1000


class Heard(NamedTuple):
    """What a recogniser made of one clip."""

    text: str
    fault: str = ""  # Output.BARRED, or why its words were thrown away.
    took_s: float | None = None  # The clip's share of its batch's time.


def transcribe(
    campaign: Campaign,
    model: str,
    passages: Sequence[Passage],
    progress: Callable[[], None],
    is_first: bool,
) -> dict[Passage, Heard]:
    """Transcribe one batch, calling `progress` meanwhile. Raises ModelUnavailable.

    The first batch begins with a second that is not timed, which fetches and loads the model.
    """
    grouped, heard, recordings, clips = gold_clips.by_recording(passages), [], [], []
    for recording in campaign.recordings.filter(pk__in=grouped).select_related("measurement"):
        whole = load_clip(recording)
        for passage in grouped[recording.pk]:
            heard.append(passage)
            recordings.append(recording)
            start_s, end_s = passage.start_ms / 1000, passage.end_ms / 1000
            clips.append(whole.part(start_s, end_s) if end_s else whole)
    if is_first and (at := next((n for n, clip in enumerate(clips) if clip.speech), -1)) >= 0:
        start = clips[at].speech[0][0]
        second = clips[at].part(start, start + WARM_UP_MS / 1000)
        catalogue.transcribe(campaign, model, [recordings[at]], [second], progress)
    started = time.perf_counter()
    drafts = catalogue.transcribe(campaign, model, recordings, clips, progress)
    took_s = time.perf_counter() - started
    samples = sum(len(clip.samples) for clip, it in zip(clips, drafts, strict=True) if it) or 1
    return {
        passage: Heard(
            draft.text.replace("\0", ""), draft.fault, took_s * len(clip.samples) / samples
        )
        if draft
        else Heard("", Output.BARRED)
        for passage, clip, draft in zip(heard, clips, drafts, strict=True)
    }
