"""Load a Whisper model, and run one pass of it over a batch of windows."""

import ctypes
import json
import logging
import platform
from collections.abc import Callable, Sequence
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
from qc.speech.mel import filterbank
from qc.speech.whisper.windows import Window
from qc.weights import ModelUnavailable

log = logging.getLogger(__name__)

TAIL_S = 2.0  # with less silence after the speech, Whisper does not know to stop
MAX_TOKENS = 224  # CTranslate2 writes at most half of `max_length`
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
# Subtitle marks, with which Whisper would write "[Music]" or "♪" in place of words.
MARKS = regex.compile(r"[\[\](){}<>*#_♩♪♫♬]")

FFT = 400
FULL_FRAMES = 3000  # the 30 s that Whisper was trained on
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


class Engine:
    def __init__(self, folder: Path, threads: int) -> None:
        _keep_freed_memory()
        self.model = _on_gpu(folder, threads) or _on("cpu", folder, threads)
        tokens = _vocabulary(folder)
        end, start = tokens.index("<|endoftext|>"), tokens.index("<|startoftranscript|>")
        named = tokens[start + 1 : tokens.index("<|translate|>")]
        self.languages = {token[2:-2] for token in named} if self.model.is_multilingual else {"en"}
        self.decoder = ByteLevel()
        marks = [n for n in range(end) if MARKS.search(self.decoder.decode([tokens[n]]))]
        self.suppressed = [*marks, *range(start, tokens.index("<|notimestamps|>") + 1)]

    def decode(
        self, batch: Sequence[Window], language: str | None, full: bool, beat: Callable[[], None]
    ) -> list[Hypothesis]:
        """Transcribe a batch of windows.

        Unless `full`, the input ends just after the speech, which saves most of the work.
        """
        longest_s = max(window.seconds for window in batch)
        frames = FULL_FRAMES if full else 2 * round((longest_s + TAIL_S) * FRAMES_PER_S / 2)
        mels = features([window.samples for window in batch], self.model.n_mels, frames)
        encoded = self.model.encode(ctranslate2.StorageView.from_array(mels))
        beat()
        detected: list[dict[str, float]] = [{} for _ in batch]
        if self.model.is_multilingual:
            ranked = self.model.detect_language(encoded)
            detected = [{token[2:-2]: chance for token, chance in each} for each in ranked]
        # Other scripts take several tokens a letter. The limit cuts a runaway loop short.
        limit = min(MAX_TOKENS, 16 + round(longest_s * (8 if language == "en" else 40)))
        results = self.model.generate(
            encoded,
            [_prompt(language, languages) for languages in detected],
            beam_size=1,
            max_length=2 * limit,
            suppress_tokens=self.suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        beat()
        return [
            Hypothesis(
                window=window,
                text=self._text(result.sequences[0]),
                languages=languages,
                ran_out=len(result.sequences[0]) >= limit,
                log_probability=result.scores[0],
                no_speech=result.no_speech_prob,
            )
            for window, languages, result in zip(batch, detected, results, strict=True)
        ]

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


def _prompt(language: str | None, detected: dict[str, float]) -> list[str]:
    task = [f"<|{language or next(iter(detected))}|>", "<|transcribe|>"] if detected else []
    return ["<|startoftranscript|>", *task, "<|notimestamps|>"]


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
