"""Cut a clip's speech, at its pauses, into windows that fit Whisper's input."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from qc.audio import spool
from qc.audio.samples import FRAME, RATE, Clip, Samples

LONGEST_S = 27.0
LONG_PAUSE_S = 4.0  # left out: it costs time, and Whisper fills silence with words
MARGIN_S = 0.5  # the detector misses soft first and last sounds
MIN_VOICED_S = 0.25


@dataclass(frozen=True)
class Window:
    clip: Clip
    start_s: float
    end_s: float

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s

    @property
    def samples(self) -> Samples:
        spool.release(self.clip.samples)  # Of the windows that were read before.
        return self.clip.samples[round(self.start_s * RATE) : round(self.end_s * RATE)]

    @property
    def speech(self) -> list[tuple[float, float]]:
        spans = ((max(a, self.start_s), min(b, self.end_s)) for a, b in self.clip.speech)
        return [(start, end) for start, end in spans if start < end]

    @property
    def voiced_s(self) -> float:
        return sum(end - start for start, end in self.speech)


def windows(clip: Clip, longest_s: float = LONGEST_S) -> list[Window]:
    stretches: list[list[float]] = []
    for start, end in clip.speech:
        if stretches and start - stretches[-1][1] < LONG_PAUSE_S:
            stretches[-1][1] = end
        else:
            stretches.append([start, end])
    duration_s = len(clip.samples) / RATE
    wholes = [
        Window(clip, max(0, a - MARGIN_S), min(duration_s, b + MARGIN_S)) for a, b in stretches
    ]
    return [part for whole in wholes for part in split(whole, longest_s)]


def split(window: Window, longest_s: float) -> list[Window]:
    edges = [window.start_s, *_cuts(window, longest_s), window.end_s]
    parts = (Window(window.clip, start, end) for start, end in pairwise(edges))
    return [part for part in parts if part.voiced_s >= MIN_VOICED_S]


def _cuts(window: Window, longest_s: float) -> Iterator[float]:
    """Yield cuts, each in the longest pause that leaves no scrap on either side."""
    pauses = [(b - a, (a + b) / 2) for (_, a), (b, _) in pairwise(window.speech)]
    at = window.start_s
    while window.end_s - at > longest_s:
        first, last = at + longest_s / 3, min(at + longest_s, window.end_s - longest_s / 3)
        within = [pause for pause in pauses if first <= pause[1] <= last]
        at = max(within)[1] if within else _quietest(Window(window.clip, first, last))
        yield at


def _quietest(window: Window) -> float:
    step = 5 * FRAME
    samples = window.samples
    blocks = samples[: len(samples) // step * step].reshape(-1, step)
    return window.start_s + (int(np.var(blocks, axis=1).argmin()) + 0.5) * step / RATE
