"""Whose voice is in a recording: its embedding, its turns, and any second voice.

The evidence of `second_voice` is listed in qc.speech.second_voice.
"""

from collections.abc import Callable
from dataclasses import dataclass

from qc.audio.samples import Floats
from qc.rules import Finding
from qc.speech import quality, segmenter
from qc.speech.clip import Clip
from qc.speech.regrouping import regrouped
from qc.speech.second_voice import least_alike, other_turn, talking_over
from qc.speech.speaker_models import ge2e, loading
from qc.speech.speaker_models.scales import GE2E, scale_of
from qc.speech.turns import turns, who_talks
from qc.speech.vectors import unit
from qc.speech.voice_windows import windows_of
from qc.weights import FetchProgress, fetch, models_dir

DEFAULT_MODEL = GE2E
MIN_VOICED_S = 1.0
REGROUPED_FROM_S = 120  # With less speech, the segmenter tells voices apart better than embeddings.
SHARED_FILES = (ge2e.WEIGHTS, segmenter.MODEL, quality.WEIGHTS)  # gender always needs GE2E


@dataclass(frozen=True, eq=False)
class Voice:
    embedding: Floats | None  # of the main voice; None with too little speech
    turns: list[list]  # [start_s, end_s, label]; they may overlap; labels count from 0
    second_voice: Finding | None
    model: str


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    """Fetches what `hear`, gender and quality need, or raises ModelUnavailable."""
    for file in dict.fromkeys([loading.download_for(model), *SHARED_FILES]):
        if file:
            fetch(file, progress)
    loading.encoder(model)  # only loading shows whether a user's own file is a speaker model


def is_ready(model: str) -> bool:
    """Whether the files are here. Their hashes are checked when they are loaded."""
    shared = all((models_dir() / file.name).is_file() for file in SHARED_FILES)
    return shared and loading.on_disk(model) is not None


def hear_several(clip: Clip, model: str, progress: Callable[[], object] | None = None) -> Voice:
    """Turns alone, for audio in which several voices are expected."""
    progress = progress or (lambda: None)
    found = _turns(clip, model, progress)
    if clip.voiced_s >= REGROUPED_FROM_S:
        found = regrouped(found, clip.samples, loading.encoder(model), scale_of(model), progress)
    return Voice(None, found, None, model)


def hear(clip: Clip, model: str, progress: Callable[[], object] | None = None) -> Voice:
    """`progress` is called after every half minute of audio at most, with no arguments."""
    progress = progress or (lambda: None)
    encoder, scale = loading.encoder(model), scale_of(model)
    found = _turns(clip, model, progress)
    windows = windows_of(clip, encoder, progress) if clip.voiced_s >= MIN_VOICED_S else None
    if windows is None:
        return Voice(None, found, None, model)
    main, second = windows.vectors, None
    if (split := least_alike(windows, scale)) and (second := other_turn(windows, split, scale)):
        main = main[~split.other]
    return Voice(unit(main.mean(axis=0)), found, second or talking_over(found), model)


def _turns(clip: Clip, model: str, progress: Callable[[], object]) -> list[list]:
    if not clip.voiced_s:  # The segmenter scales its input up, and would find talk in a hum.
        return []
    return turns(who_talks(clip.samples, loading.encoder(model), scale_of(model), progress))
