"""Run a trained head on the encoder's features, with no PyTorch.

`qc.training.head_trainer.Network` is the same network, and names the weights.
"""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file

from qc.audio.samples import Floats

FILE = "head.safetensors"


class Head:
    def __init__(self, model: Path) -> None:
        self.weights = load_file(model / FILE)
        self.blocks = sum(name.endswith(".mix.weight") for name in self.weights)

    def chances(self, features: Floats) -> Floats:
        """Return the probability of each letter of the alphabet in each frame."""
        standard = (features - self.weights["mean"]) / self.weights["deviation"]
        hidden = self._linear("project", standard)
        for block in (f"blocks.{number}" for number in range(self.blocks)):
            mixed = self._norm(f"{block}.norm", self._mix(f"{block}.mix", hidden))
            hidden += self._linear(f"{block}.down", self._linear(f"{block}.up", mixed).clip(0))
        scores = self._linear("letters", self._norm("norm", hidden))
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def _linear(self, name: str, rows: Floats) -> Floats:
        return rows @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _mix(self, name: str, rows: Floats) -> Floats:
        """Convolve each channel over time."""
        kernels = self.weights[f"{name}.weight"][:, 0, 0]
        width = kernels.shape[1]
        spans = sliding_window_view(np.pad(rows, ((width // 2,) * 2, (0, 0))), width, axis=0)
        return np.einsum("tcw,cw->tc", spans, kernels) + self.weights[f"{name}.bias"]

    def _norm(self, name: str, rows: Floats) -> Floats:
        centred = rows - rows.mean(axis=1, keepdims=True)
        standard = centred / np.sqrt(centred.var(axis=1, keepdims=True) + np.float32(1e-5))
        return standard * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]
