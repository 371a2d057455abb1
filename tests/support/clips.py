"""Audio for tests and benchmarks."""

import io
import wave

import numpy as np

from tests.support.needs import FIXTURES


def speech(number):
    return next((FIXTURES / "speech").glob(f"take{number}.*")).read_bytes()


def wav(samples, rate=16000):
    out = io.BytesIO()
    with wave.open(out, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(np.asarray(samples).astype("<i2").tobytes())
    return out.getvalue()


def spliced(samples, seed, pieces, length=6400):
    """Pieces of `samples`, each from another place and at another speed."""
    chance, parts = np.random.default_rng(seed), []
    for _ in range(pieces):
        places = np.arange(length) * chance.uniform(0.8, 1.25)
        start = chance.integers(len(samples) - 2 * length)
        parts.append(np.interp(places, np.arange(2 * length), samples[start : start + 2 * length]))
    return np.concatenate(parts)
