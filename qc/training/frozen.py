"""Train a small head on a Whisper's frozen encoder. Importing this loads no PyTorch."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from qc.audio.samples import Clip
from qc.hub import FetchProgress
from qc.scoring.normalisation import normalise
from qc.speech.trained import encoder
from qc.speech.whisper import recogniser as whisper
from qc.speech.whisper.store import folder_of
from qc.training.learner import Learner
from qc.training.spool import Spool
from qc.weights import ModelUnavailable


class Frozen:
    """Teaches a head the letters of the examples' texts, spelt as they are for scoring."""

    longest_s = 120.0  # The memory of CTC's loss grows with the square of this.
    _encoder: encoder.Encoder

    def __init__(self, base: str, language: str) -> None:
        self.base, self.language = base, language

    def check(self) -> None:
        _require_torch()
        whisper.check(self.base)

    def prepare(self, out: Path, progress: FetchProgress | None = None) -> None:
        _require_torch()
        whisper.prepare(self.base, progress)
        encoder.cut_from(folder_of(self.base), out)
        self._encoder = encoder.Encoder(out, whisper.threads())

    def encode(self, clip: Clip) -> encoder.Features:
        """Return the features of the same windows that drafting would hear, end to end."""
        parts = list(self._encoder.encode(encoder.windows_of(clip)))
        return np.concatenate(parts) if parts else np.empty((0, 0), np.float16)

    def spell(self, text: str) -> str:
        return normalise(text)

    def learner(self, examples: Spool) -> Learner:
        # PyTorch would keep a convolution for every length of batch, at a megabyte each.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "1")
        from qc.training.head_trainer import Trainer

        return Trainer(examples, self.language, whisper.threads())


def _require_torch() -> None:
    if not find_spec("torch"):
        raise ModelUnavailable("Training needs the extra `train`: pip install 'batao[train]'.")
