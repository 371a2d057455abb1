"""Scores a new model beside its language's recogniser, on a sample of the held-out speakers."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from collector.checks import working_copies
from collector.corpus import texts
from collector.recognisers import catalogue, track_records
from collector.recognisers.models import TrainedModel
from collector.recordings.models import Recording
from collector.training import speakers
from collector.training.examples import pieces_of
from qc.audio.samples import RATE, Clip
from qc.scoring import edits
from qc.scoring.normalisation import normalise
from qc.speech import server
from qc.speech.transcript import Transcript
from qc.weights import ModelUnavailable

SAMPLE_S, EACH_RECORDING_S = 600, 60
BATCH = 6


class Sample(NamedTuple):
    recording: Recording
    clip: Clip
    text: str


@dataclass
class Tally:
    """One recogniser's errors on the samples that it was given."""

    name: str
    counts: list[edits.Counts] = field(default_factory=list)
    thrown_away: int = 0
    audio_s: float = 0
    took_s: float = 0
    note: str = ""

    def add(self, sample: Sample, draft: Transcript) -> None:
        self.counts.append(edits.count(sample.text, normalise(draft.text)))
        self.thrown_away += bool(draft.fault)
        self.audio_s += len(sample.clip.samples) / RATE

    def figures(self) -> dict[str, Any]:
        words, word_errors, characters, errors = (sum(c[n] for c in self.counts) for n in range(4))
        return {
            "name": self.name,
            "clips": len(self.counts),
            "wer": edits.rate(100 * word_errors, words),
            "cer": edits.rate(100 * errors, characters),
            "speed": edits.rate(self.audio_s, self.took_s) if self.counts else None,
            "thrown_away": self.thrown_away,
            "note": self.note,
        }


def measure(
    model: TrainedModel, folder: Path, report: Callable[[float], None]
) -> dict[str, Any] | None:
    """Return the scores of the model in `folder`, or None if no held-out speaker has text."""
    samples = list(_samples(model, lambda: report(0)))
    if not samples:
        return None
    new = _tally(model, str(folder), samples, lambda done: report(done / 2))
    new.name = model.name
    name = catalogue.current(model.campaign, model.language)
    try:
        current = _tally(model, name, samples, lambda done: report(0.5 + done / 2))
    except ModelUnavailable as why:
        current = Tally(name, note=str(why))
    said = [word for sample in samples for word in sample.text.split()]
    unseen = set(said)
    for pieces in model.examples.values_list("texts", flat=True).iterator():
        unseen.difference_update(normalise(" ".join(pieces)).split())
    voices = {(s.recording.speaker and s.recording.speaker.person_id) or 0 for s in samples}
    return {
        "clips": len(samples),
        "minutes": round(new.audio_s / 60, 1),
        "speakers": len(voices - {0}),
        "unseen_words": 100 * sum(word in unseen for word in said) / len(said),
        "recognisers": [new.figures(), current.figures()],
    }


def _samples(model: TrainedModel, tick: Callable[[], None]) -> Iterator[Sample]:
    """Yield pieces of recordings in the order of their random ids, until there are enough."""
    campaign, left_s = model.campaign, float(SAMPLE_S)
    gold = speakers.verified_gold_clips(campaign)
    pks = speakers.to_score(campaign, model.language).order_by("uuid").values_list("pk", flat=True)
    for pk in list(pks[:SAMPLE_S]):
        tick()
        recording = Recording.objects.filter(pk=pk).select_related("speaker", "consent").first()
        if recording is None:
            continue
        text = texts.text_in(gold[pk]) if pk in gold else texts.texts_of([pk])[pk]
        pieces = pieces_of(text, recording.duration_ms or 0, 2 * EACH_RECORDING_S)
        clip, stop_at = working_copies.load_clip(recording), max(0, left_s - EACH_RECORDING_S)
        for start, end, words in pieces:
            yield Sample(recording, clip.part(start, end), normalise(words))
            if (left_s := left_s - (end - start)) <= stop_at:
                break
        if left_s <= 0:
            return


def _tally(
    model: TrainedModel, name: str, samples: list[Sample], report: Callable[[float], None]
) -> Tally:
    """Run one recogniser on the samples, unless it shows at once that it writes nothing usable."""
    tally, remaining = Tally(name), iter(samples)
    clock = time.monotonic if name == server.NAME else time.process_time

    def tick() -> None:
        report(len(tally.counts) / len(samples))

    catalogue.transcribe(model.campaign, name, [], [], tick)  # Fetching it is not timed.
    while batch := list(islice(remaining, BATCH)):
        recordings, clips = [each.recording for each in batch], [each.clip for each in batch]
        started = clock()
        drafts = catalogue.transcribe(model.campaign, name, recordings, clips, tick)
        tally.took_s += clock() - started
        for sample, draft in zip(batch, drafts, strict=True):
            if draft:
                tally.add(sample, draft)
            else:
                tally.note = "It was given only the clips whose consent allows it."
        tick()
        if track_records.is_failing(tally.thrown_away, len(tally.counts)):
            tally.note = f"It was stopped after {len(tally.counts)} clips."
            break
    return tally
