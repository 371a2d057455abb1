"""One loaded Whisper model, and one pass of it over a batch of windows."""

import ctypes
import json
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import ctranslate2
import regex
from tokenizers.decoders import ByteLevel

from qc.audio.samples import FRAMES_PER_S
from qc.speech.whisper.features import FULL_FRAMES, features
from qc.speech.whisper.windows import Window
from qc.weights import ModelUnavailable

TAIL_S = 2.0  # with less silence after the speech, Whisper does not know to stop
MAX_TOKENS = 224  # CTranslate2 writes at most half of `max_length`
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
# Subtitle marks, with which Whisper would write "[Music]" or "♪" in place of words.
MARKS = regex.compile(r"[\[\](){}<>*#_♩♪♫♬]")


@dataclass(frozen=True)
class Heard:
    window: Window
    text: str
    languages: dict[str, float]  # empty for a model that knows only English
    ran_out: bool  # of tokens, before the end of the speech
    log_probability: float
    no_speech: float


class Engine:
    def __init__(self, folder: Path, threads: int) -> None:
        _keep_freed_memory()
        device = "cuda" if ctranslate2.get_cuda_device_count() else "cpu"
        self.model = ctranslate2.models.Whisper(
            str(folder), device, compute_type="int8", intra_threads=threads
        )
        tokens = _vocabulary(folder)
        end, start = tokens.index("<|endoftext|>"), tokens.index("<|startoftranscript|>")
        named = tokens[start + 1 : tokens.index("<|translate|>")]
        self.languages = {token[2:-2] for token in named} if self.model.is_multilingual else {"en"}
        self.decoder = ByteLevel()
        marks = [n for n in range(end) if MARKS.search(self.decoder.decode([tokens[n]]))]
        self.suppressed = [*marks, *range(start, tokens.index("<|notimestamps|>") + 1)]

    def hear(
        self, batch: Sequence[Window], language: str | None, full: bool, beat: Callable[[], None]
    ) -> list[Heard]:
        """Unless `full`, the input ends just after the speech, which saves most of the work."""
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
            Heard(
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


def _prompt(language: str | None, detected: dict[str, float]) -> list[str]:
    task = [f"<|{language or next(iter(detected))}|>", "<|transcribe|>"] if detected else []
    return ["<|startoftranscript|>", *task, "<|notimestamps|>"]


def _vocabulary(folder: Path) -> list[str]:
    if (folder / "vocabulary.json").is_file():
        return json.loads((folder / "vocabulary.json").read_bytes())
    return (folder / "vocabulary.txt").read_text("utf-8").split("\n")


def _keep_freed_memory() -> None:
    """glibc hands each large buffer back to the kernel, and every layer then faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in ((M_MMAP_MAX, 0), (M_TRIM_THRESHOLD, 2**30), (M_ARENA_MAX, 1)):
            ctypes.CDLL(None).mallopt(setting, value)
