"""Keeps training examples on disk, so that memory does not grow with the hours of speech."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Entry(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    text: str


class Spool(Sequence[tuple[NDArray[Any], str]]):
    """Arrays with their texts, in a file that has no name and so goes even if it is killed."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.entries: list[Entry] = []

    def append(self, array: NDArray[Any], text: str) -> None:
        self.entries.append(Entry(self._file.tell(), array.shape, array.dtype, text))
        self._file.write(array.tobytes())
        self._file.flush()

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Any) -> Any:
        offset, shape, dtype, text = self.entries[index]
        data = os.pread(self._file.fileno(), dtype.itemsize * int(np.prod(shape)), offset)
        return np.frombuffer(data, dtype).reshape(shape), text

    def close(self) -> None:
        self._file.close()
