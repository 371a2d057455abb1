"""Load a transformers speech model, and run it over a window. Importing this loads PyTorch."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from qc.audio.samples import FULL_SCALE, RATE
from qc.speech.transformers_store import is_ctc
from qc.speech.whisper.windows import Window
from qc.weights import ModelUnavailable

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
ONLY_DATA = {"local_files_only": True, "trust_remote_code": False}
WORD_STARTS = ("▁", "Ġ")  # of SentencePiece, and of byte-level BPE
TOKENS_PER_S, MAX_TOKENS = 40, 440  # Whisper's decoder holds 448, with its prompt

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_weights(kind: Any, folder: Path, attention: str, **options: Any) -> tuple[Any, Any]:
    """Return the model in a folder, on the device, and its processor. Raises ModelUnavailable."""
    try:
        model = kind.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=torch.float32,
            # Always given, or config.json could name a kernel to fetch from the hub and run.
            attn_implementation=attention,
            **ONLY_DATA,
        )
        processor = transformers.AutoProcessor.from_pretrained(folder, **ONLY_DATA, **options)
        if adapter := options.get("target_lang"):
            model.load_adapter(adapter, use_safetensors=True, local_files_only=True)
        return model.to(DEVICE), processor
    except Exception as why:  # Its errors share no narrower base class.
        reason = str(why).strip().partition("\n")[0].rstrip(".")
        raise ModelUnavailable(f"Could not load the model in {folder}: {reason}.") from why


class Engine:
    def __init__(self, folder: Path, adapter: str | None) -> None:
        self.is_ctc = is_ctc(folder)
        kind = (
            transformers.AutoModelForCTC if self.is_ctc else transformers.AutoModelForSpeechSeq2Seq
        )
        options = {"target_lang": adapter} if adapter else {}
        self.model, processor = load_weights(kind, folder, "eager", **options)
        self.features, self.tokenizer = processor.feature_extractor, processor.tokenizer

    def decode(self, window: Window, options: dict[str, str]) -> tuple[str, list[list[Any]]]:
        """Return a window's text, and from a CTC model its timed words.

        Windows go one at a time, since padding changes what many of these models write.
        """
        audio = window.samples.astype(np.float32) / FULL_SCALE
        inputs = self.features(audio, sampling_rate=RATE, return_tensors="pt").to(DEVICE)
        with torch.inference_mode():
            if self.is_ctc:
                chances, best = self.model(**inputs).logits[0].softmax(-1).max(-1)
                blank = self.model.config.pad_token_id
                words = timed_words(self.tokenizer, blank, best.tolist(), chances.tolist(), window)
                return " ".join(word[2] for word in words), words
            limit = min(MAX_TOKENS, 16 + round(window.seconds * TOKENS_PER_S))
            tokens = self.model.generate(**inputs, **options, max_new_tokens=limit, do_sample=False)
        return " ".join(self.tokenizer.decode(tokens[0], skip_special_tokens=True).split()), []


def timed_words(
    tokenizer: Any, blank: int, best: list[int], chances: list[float], window: Window
) -> list[list[Any]]:
    """Turn each frame's likeliest token into words. A word is as sure as its least sure token."""
    frame_s = window.seconds / len(best)
    words: list[list[Any]] = []
    for runs in _runs_by_word(tokenizer, blank, best):
        # Repeats are merged already, so a letter that comes twice stays twice.
        text = tokenizer.decode([best[run[0]] for run in runs], group_tokens=False).strip()
        if text:
            start_s = window.start_s + runs[0][0] * frame_s
            end_s = window.start_s + (runs[-1][-1] + 1) * frame_s
            confidence = min(max(chances[frame] for frame in run) for run in runs)
            words.append([round(start_s, 2), round(end_s, 2), text, round(confidence, 3)])
    if "".join(word[2] for word in words).isupper():  # Some vocabularies have only capitals.
        words = [[start_s, end_s, text.lower(), sure] for start_s, end_s, text, sure in words]
    return words


def _runs_by_word(tokenizer: Any, blank: int, best: list[int]) -> Iterator[list[list[int]]]:
    """Yield, for each word, the frames of each of its tokens."""
    delimiter = getattr(tokenizer, "word_delimiter_token", None)
    unwritten = {blank, *tokenizer.all_special_ids}
    runs: list[list[int]] = []
    for number, frames in groupby(range(len(best)), best.__getitem__):
        token = "" if number == blank else tokenizer.convert_ids_to_tokens(number)
        if runs and (token == delimiter or token.startswith(WORD_STARTS)):
            yield runs
            runs = []
        if token != delimiter and number not in unwritten:
            runs.append(list(frames))
    if runs:
        yield runs


@lru_cache(maxsize=1)  # They take gigabytes.
def load(folder: Path, adapter: str | None, threads: int) -> Engine:
    torch.set_num_threads(threads)
    return Engine(folder, adapter)
