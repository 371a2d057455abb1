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
