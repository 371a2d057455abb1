"""Diarization error on 10 ms frames: no collar, overlapped speech counted, best label mapping."""

from itertools import permutations

import numpy as np


def _frames(turns, count):
    labels = sorted({label for *_, label in turns})
    talking = np.zeros((count, len(labels)), int)
    for start, end, label in turns:
        talking[round(start * 100) : round(end * 100), labels.index(label)] = 1
    return talking


def errors(truth, guess):
    """Seconds of (missed speech, false speech, confusion, true speech)."""
    count = round(100 * max(end for _, end, _ in [*truth, *guess]))
    true, guessed = _frames(truth, count), _frames(guess, count)
    shared = true.T @ guessed
    if shared.shape[0] > shared.shape[1]:
        shared = shared.T
    rows, columns = shared.shape
    right = max(shared[range(rows), list(p)].sum() for p in permutations(range(columns), rows))
    n_true, n_guessed = true.sum(axis=1), guessed.sum(axis=1)
    missed, false = (n_true - n_guessed).clip(0).sum(), (n_guessed - n_true).clip(0).sum()
    return np.array([missed, false, np.minimum(n_true, n_guessed).sum() - right, true.sum()]) / 100
