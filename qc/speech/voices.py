"""Analyse the voices in a recording: its embedding, its turns, and any second voice.

The evidence of `second_voice` is listed in qc.speech.second_voice.
"""

from collections.abc import Callable
from dataclasses import dataclass

from qc.audio.samples import Clip, Floats
from qc.hub import FetchProgress
from qc.rules import Finding
from qc.speech import quality, segmenter, speaker_files, speaker_models
from qc.speech.diarization import find_turns, recluster, speaker_activity
from qc.speech.second_voice import find_split, flag_other_turn, flag_overlap
from qc.speech.similarity import GE2E, scale_of, unit
from qc.speech.voice_windows import embed_windows, foreground
from qc.weights import fetch, models_dir

DEFAULT_MODEL = GE2E
MIN_VOICED_S = 1.0
RECLUSTER_FROM_S = 120  # With less speech, the segmenter tells voices apart better than embeddings.
SHARED_FILES = (
    speaker_files.GE2E_WEIGHTS,
    segmenter.MODEL,
    quality.WEIGHTS,
)  # gender always needs GE2E


@dataclass(frozen=True, eq=False)
class Voice:
    embedding: Floats | None  # of the main voice; None with too little speech
    turns: list[list]  # [start_s, end_s, label]; they may overlap; labels count from 0
    second_voice: Finding | None
    model: str


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    """Fetch the models for voices, gender and quality, or raise ModelUnavailable."""
    for file in dict.fromkeys([speaker_files.download_for(model), *SHARED_FILES]):
        if file:
            fetch(file, progress)
    speaker_models.load_encoder(
        model
    )  # only loading shows whether a user's own file is a speaker model


def is_ready(model: str) -> bool:
    """Return whether the files are here. Their hashes are checked when they are loaded."""
    shared = all((models_dir() / file.name).is_file() for file in SHARED_FILES)
    return shared and speaker_files.on_disk(model) is not None


def diarize(clip: Clip, model: str, progress: Callable[[], object] | None = None) -> Voice:
    """Find only the turns, for audio in which several voices are expected."""
    progress = progress or (lambda: None)
    found = _turns(clip, model, progress)
    if clip.voiced_s >= RECLUSTER_FROM_S:
        found = recluster(
            found, clip.samples, speaker_models.load_encoder(model), scale_of(model), progress
        )
    return Voice(None, found, None, model)


def analyse_voice(clip: Clip, model: str, progress: Callable[[], object] | None = None) -> Voice:
    """Embed the main voice, find the turns, and look for a second voice.

    `progress` is called after every half minute of audio at most, with no arguments.
    """
    progress = progress or (lambda: None)
    encoder, scale = speaker_models.load_encoder(model), scale_of(model)
    found = _turns(clip, model, progress)
    windows = embed_windows(clip, encoder, progress) if clip.voiced_s >= MIN_VOICED_S else None
    if windows is None:
        return Voice(None, found, None, model)
    main, second = windows.vectors, None
    if (split := find_split(windows, scale)) and (second := flag_other_turn(windows, split, scale)):
        main = main[~split.other]
    second = second or flag_overlap(found, foreground(clip))
    return Voice(unit(main.mean(axis=0)), found, second, model)


def _turns(clip: Clip, model: str, progress: Callable[[], object]) -> list[list]:
    if not clip.voiced_s:  # The segmenter scales its input up, and would find talk in a hum.
        return []
    return find_turns(
        speaker_activity(
            clip.samples, speaker_models.load_encoder(model), scale_of(model), progress
        )
    )
