"""Measures who spoke when, in many recordings at once."""

import numpy as np
from numpy.typing import NDArray

TURN = np.dtype([("take", np.int64), ("start_s", float), ("end_s", float), ("label", object)])


def measure(turns: NDArray, takes: int) -> dict[str, NDArray]:
    """Return each take's voices, changes of voice, and seconds with one voice and with several.

    `turns` is an array of TURN, and names each take by a number under `takes`.
    """
    _labels, label = np.unique(turns["label"].astype(str), return_inverse=True)
    order = np.lexsort((label, turns["end_s"], turns["start_s"], turns["take"]))
    take, start, end = (turns[field][order] for field in ("take", "start_s", "end_s"))
    voices, voice = np.unique(label[order] * takes + take, return_inverse=True)
    changed = (take[1:] == take[:-1]) & (voice[1:] != voice[:-1])

    # Nobody overlaps themselves, so each voice's own turns are joined first.
    edges = np.concatenate([start, np.maximum(start, end)]), np.repeat([1, -1], len(take))
    voice, at, step, depth = _sweep(np.tile(voice, 2), *edges)
    outer = depth == (step > 0)
    speaking, at, _step, depth = _sweep(voices[voice[outer]] % takes, at[outer], step[outer])
    lasts = np.diff(at, append=0)
    # With no turns at all, `bincount` would give its seconds as whole numbers.
    return {
        "voices": np.bincount(voices % takes, minlength=takes),
        "changes": np.bincount(take[1:][changed], minlength=takes),
        "spoken_s": np.bincount(speaking, lasts * (depth > 0), takes).astype(float),
        "overlapped_s": np.bincount(speaking, lasts * (depth > 1), takes).astype(float),
    }


def _sweep(owner: NDArray, at: NDArray, step: NDArray) -> tuple[NDArray, ...]:
    """Sort each owner's starts (1) and ends (-1) by time, and count the spans open after each."""
    order = np.lexsort((-step, at, owner))
    return owner[order], at[order], step[order], np.cumsum(step[order])
