"""Draft with the folder of a trained model. Each word gets its time and a confidence."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from safetensors import SafetensorError

from qc.audio.samples import Clip, Floats
from qc.hub import FetchProgress
from qc.speech.trained import head
from qc.speech.trained.letters import Letters
from qc.speech.trained.search import is_noise, words_in
from qc.speech.transcript import Transcript
from qc.speech.whisper.recogniser import threads
from qc.speech.whisper.windows import Window
from qc.weights import ModelUnavailable

SETTINGS, FORMAT = "recogniser.json", 1
FILES = (SETTINGS, head.FILE, "encoder/model.bin")


def is_one(model: str) -> bool:
    """Return whether this names the folder of a trained model, whole or not."""
    return any(_has(model, file) for file in FILES[:2])


def is_ready(model: str) -> bool:
    return all(_has(model, file) for file in FILES)


def check(model: str) -> None:
    if not is_ready(model):
        raise ModelUnavailable(f"The trained model in {model} needs {', '.join(FILES)}.")


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    check(model)


def transcribe(
    clips: Sequence[Clip], model: str, language: str | None, beat: Callable[[], None]
) -> list[Transcript]:
    """Draft each clip in the model's one language, whichever is asked for."""
    from qc.speech.trained.encoder import windows_of

    folder = Path(model).expanduser()
    loaded = _load(folder, (folder / head.FILE).stat().st_mtime_ns, threads())
    cut = [windows_of(clip) for clip in clips]
    encoded, drafts = loaded.encoder.encode(chain.from_iterable(cut)), []
    for windows in cut:
        pieces, words = list[list[Any]](), list[list[Any]]()
        for window in windows:
            beat()
            if heard := loaded.words(window, next(encoded).astype(np.float32)):
                text = " ".join(word[2] for word in heard)
                pieces.append([round(window.start_s, 2), round(window.end_s, 2), text])
                words += heard
        drafts.append(
            Transcript(
                text=" ".join(piece[2] for piece in pieces),
                pieces=pieces,
                language=loaded.language if words else None,
                expected_probability=None,
                model=model,
                words=words,
                confidence=round(fmean(word[3] for word in words), 3) if words else None,
            )
        )
    return drafts


class Model:
    def __init__(self, folder: Path, threads: int) -> None:
        from qc.speech.trained.encoder import Encoder

        settings = json.loads((folder / SETTINGS).read_bytes())
        if settings["format"] != FORMAT:
            raise ValueError("a later version of Batao made it")
        self.language, self.alphabet = settings["language"], settings["alphabet"]
        self.letters = Letters(settings["letters"])
        self.encoder, self.head = Encoder(folder, threads), head.Head(folder)

    def words(self, window: Window, features: Floats) -> list[list[Any]]:
        """Return [start_s, end_s, word, confidence] for each word in a window."""
        from qc.speech.trained.encoder import STEP_S

        def time_of(frame: int) -> float:
            return round(min(window.start_s + frame * STEP_S, window.end_s), 2)

        chances = self.head.chances(features)
        words = words_in(chances, self.alphabet, self.letters)
        if is_noise(words, window.voiced_s):
            return []
        return [
            [time_of(word.first), time_of(word.end), word.text, round(word.confidence, 3)]
            for word in words
        ]


def _has(model: str, file: str) -> bool:
    with suppress(OSError, RuntimeError):  # A name too long for a path, or an unknown ~user.
        return (Path(model).expanduser() / file).is_file()
    return False


@lru_cache(maxsize=2)
def _load(folder: Path, _written_at: int, threads: int) -> Model:
    try:
        return Model(folder, threads)
    except (OSError, RuntimeError, ValueError, KeyError, TypeError, SafetensorError) as why:
        raise ModelUnavailable(f"Could not load the trained model in {folder}: {why}.") from why
