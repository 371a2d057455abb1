"""Load a Whisper model, and run one pass of it over a batch of windows."""

import ctypes
import json
import logging
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers.decoders import ByteLevel

from qc.audio.samples import FRAME, FRAMES_PER_S, FULL_SCALE, Floats, Samples
from qc.speech.languages import whisper_code
from qc.speech.mel import filterbank
from qc.speech.whisper.tokens import token_limit
from qc.speech.whisper.windows import Window
from qc.weights import ModelUnavailable

log = logging.getLogger(__name__)

TAIL_S = 2.0  # with less silence after the speech, Whisper does not know to stop
TIME = regex.compile(r"<\|(\d+\.\d+)\|>")
LAST_START_S = 0.3  # before a window's end; what is timed later is an echo of the speech
REPETITION_PENALTY = 1.05  # more, and Whisper misspells words to avoid their letters
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
# Subtitle marks, with which Whisper would write "[Music]" or "♪" in place of words.
MARKS = regex.compile(r"[\[\](){}<>*#_♩♪♫♬]")

FFT = 400
FULL_S = 30  # the input that Whisper was trained on
FULL_FRAMES = FULL_S * FRAMES_PER_S
MIN_PEAK = 0.25  # quieter audio is raised to this
TAPER = np.hanning(FFT + 1)[:-1].astype(np.float32)


@dataclass(frozen=True)
class Hypothesis:
    """What Whisper wrote for one window, and how sure it was."""

    window: Window
    text: str
    languages: dict[str, float]  # empty for a model that knows only English
    ran_out: bool  # of tokens, before the end of the speech
    log_probability: float
    no_speech: float
    looped: bool = False  # and the loop has been cut from the text


@dataclass(frozen=True)
class Heard:
    """The encoder's output for a batch of windows, and the languages detected in each."""

    windows: Sequence[Window]
    encoded: Any
    languages: list[dict[str, float]]


class Engine:
    def __init__(self, folder: Path, threads: int) -> None:
        self.model = load_model(folder, threads)
        tokens = _vocabulary(folder)
        end, start = tokens.index("<|endoftext|>"), tokens.index("<|startoftranscript|>")
        named = tokens[start + 1 : tokens.index("<|translate|>")]
        self.languages = {token[2:-2] for token in named} if self.model.is_multilingual else {"en"}
        self.decoder = ByteLevel()
        marks = [n for n in range(end) if MARKS.search(self.decoder.decode([tokens[n]]))]
        self.suppressed = [*marks, *range(start, tokens.index("<|notimestamps|>") + 1)]

    def hear(self, batch: Sequence[Window], least_s: float = 0) -> Heard:
        """Encode a batch of windows, with an input of `least_s` or more.

        The input ends just after the speech, which saves most of the work.
        """
        input_s = max(least_s, *(window.seconds + TAIL_S for window in batch))
        frames = min(FULL_FRAMES, 2 * round(input_s * FRAMES_PER_S / 2))
        mels = features([window.samples for window in batch], self.model.n_mels, frames)
        encoded = self.model.encode(ctranslate2.StorageView.from_array(mels))
        detected: list[dict[str, float]] = [{} for _ in batch]
        if self.model.is_multilingual:
            ranked = self.model.detect_language(encoded)
            detected = [{token[2:-2]: chance for token, chance in each} for each in ranked]
        return Heard(batch, encoded, detected)

    def write(self, heard: Heard, language: str | None, timed: bool = False) -> list[Hypothesis]:
        """Transcribe in `language`, or in the one detected if the model does not know it.

        With `timed`, Whisper keeps its place by writing times, and so loops much less.
        """
        code = self.code_of(language)
        limit = max(token_limit(language, w.seconds, w.voiced_s) for w in heard.windows)
        results = self.model.generate(
            heard.encoded,
            [_prompt(code, languages, timed) for languages in heard.languages],
            beam_size=1,
            max_length=2 * limit,  # CTranslate2 writes at most half of it
            repetition_penalty=REPETITION_PENALTY if timed else 1,
            suppress_tokens=self.suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        hypotheses = []
        for window, languages, result in zip(heard.windows, heard.languages, results, strict=True):
            tokens = result.sequences[0]
            if timed:
                tokens = before(tokens, window.seconds - LAST_START_S)
            hypotheses.append(
                Hypothesis(
                    window=window,
                    text=self._text(tokens),
                    languages=languages,
                    ran_out=len(tokens) >= limit,
                    log_probability=result.scores[0],
                    no_speech=result.no_speech_prob,
                )
            )
        return hypotheses

    def code_of(self, language: str | None) -> str | None:
        """Return the model's code for a language, or None if it does not know it."""
        code = whisper_code(language or "")
        return code if code in self.languages else None

    def _text(self, tokens: list[str]) -> str:
        text = self.decoder.decode([token for token in tokens if not token.startswith("<|")])
        text = " ".join(regex.sub(r"[\p{Cc}\ufffd]", " ", text).split())
        return text if regex.search(r"[\p{L}\p{N}]", text) else ""


@lru_cache(maxsize=2)
def load(folder: Path, threads: int) -> Engine:
    try:
        return Engine(folder, threads)
    except (OSError, RuntimeError, ValueError) as why:
        raise ModelUnavailable(
            f"Could not load the Whisper model in {folder}: {why}. "
            "Replace that folder, or remove it if Batao fetched it."
        ) from why


def load_model(folder: Path, threads: int) -> Any:
    _keep_freed_memory()
    return _on_gpu(folder, threads) or _on("cpu", folder, threads)


def _on(device: str, folder: Path, threads: int) -> Any:
    return ctranslate2.models.Whisper(
        str(folder), device, compute_type="int8", intra_threads=threads
    )


def _on_gpu(folder: Path, threads: int) -> Any:
    """Return the model on a GPU, or None if there is none that can run it."""
    if not ctranslate2.get_cuda_device_count():
        return None
    try:
        model = _on("cuda", folder, threads)
        # cuBLAS is loaded only by the first pass.
        model.encode(ctranslate2.StorageView.from_array(np.zeros((1, model.n_mels, 100), "f4")))
    except (RuntimeError, ValueError) as why:
        log.warning("Whisper runs on the CPU, since the GPU failed: %s", why)
        return None
    return model


def before(tokens: list[str], end_s: float) -> list[str]:
    """Return the tokens up to the first time, after the opening one, that reaches `end_s`."""
    for at, token in enumerate(tokens):
        if at and (time := TIME.fullmatch(token)) and float(time[1]) >= end_s:
            return tokens[:at]
    return tokens


def _prompt(language: str | None, detected: dict[str, float], timed: bool) -> list[str]:
    task = [f"<|{language or next(iter(detected))}|>", "<|transcribe|>"] if detected else []
    return ["<|startoftranscript|>", *task, *([] if timed else ["<|notimestamps|>"])]


def _vocabulary(folder: Path) -> list[str]:
    if (folder / "vocabulary.json").is_file():
        return json.loads((folder / "vocabulary.json").read_bytes())
    return (folder / "vocabulary.txt").read_text("utf-8").split("\n")


def _keep_freed_memory() -> None:
    """Stop glibc from handing large buffers back to the kernel: every layer would refault them."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in ((M_MMAP_MAX, 0), (M_TRIM_THRESHOLD, 2**30), (M_ARENA_MAX, 1)):
            ctypes.CDLL(None).mallopt(setting, value)


def features(windows: Sequence[Samples], bands: int, frames: int) -> Floats:
    """Compute log-mel input shaped (window, band, frame), each window followed by silence."""
    batch = np.empty((len(windows), bands, frames), np.float32)
    for row, samples in zip(batch, windows, strict=True):
        levels = _log_mel(samples, bands)[:, :frames]
        row[:] = levels.max() - 8
        filled = row[:, : levels.shape[1]]
        np.maximum(filled, levels, out=filled)
    return batch / np.float32(4) + np.float32(1)


def _log_mel(samples: Samples, bands: int) -> Floats:
    audio = samples.astype(np.float32) / FULL_SCALE
    audio *= max(1, MIN_PEAK / max(np.abs(audio).max(), 1 / FULL_SCALE))
    frames = sliding_window_view(np.pad(audio, FFT // 2), FFT)[::FRAME]
    power = np.abs(np.fft.rfft(frames * TAPER)) ** 2
    filters = np.ascontiguousarray(filterbank(FFT, bands).T)  # the layout sets the order of sums
    # einsum, since a matrix product would wake BLAS's threads on every core.
    return np.log10(np.einsum("bf,tf->bt", filters, power).clip(1e-10))
