"""Reads a checkpoint in PyTorch's format from before 1.6, without PyTorch and running no code."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from qc.audio.samples import Floats

HEADER_PICKLES = 3  # a magic number, the format's version and the writer's byte order


def _tensor(storage: str, offset: int, shape: tuple, strides: tuple, *_: Any) -> tuple:
    return storage, offset, shape, strides


class _TensorsOnly(pickle.Unpickler):
    ALLOWED = {
        ("collections", "OrderedDict"): OrderedDict,
        ("torch", "FloatStorage"): float,
        ("torch._utils", "_rebuild_tensor_v2"): _tensor,
    }

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in self.ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a file of weights")
        return self.ALLOWED[module, name]

    def persistent_load(self, saved: tuple) -> str:
        _, _, storage, *_ = saved
        return storage


def read_weights(path: Path, part: str) -> dict[str, Floats]:
    """The tensors under the checkpoint's key `part`."""
    with path.open("rb") as file:
        *_, checkpoint, keys = (_TensorsOnly(file).load() for _ in range(HEADER_PICKLES + 2))
        storages = {}
        for key in keys:
            count = int.from_bytes(file.read(8), "little")
            storages[key] = np.frombuffer(file.read(4 * count), "<f4")
    return {
        name: as_strided(storages[key][offset:], shape, [4 * step for step in strides]).copy()
        for name, (key, offset, shape, strides) in checkpoint[part].items()
    }
