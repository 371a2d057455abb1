"""Thousands of 16 s takes that are no copies of each other, as the recorder encodes them."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

from qc.audio.samples import RATE
from tests.benchmarks.browser_takes import KINDS, SECONDS, real_speech
from tests.qc.sounds import encoded
from tests.support.clips import spliced

# Encoding costs more than a run, so the files are kept between runs.
FOLDER = Path(tempfile.gettempdir(), "batao-distinct-takes")
PIECES = 16


@cache
def _speech():
    return real_speech()


def _write(number):
    """Real speech in pieces of a second, each from another place and at another speed."""
    # One phone in five is an iPhone.
    container, codec, settings = KINDS["Opus mono" if number % 5 else "AAC mono"]
    quick = {"compression_level": "2"} if number % 5 else {"aac_coder": "fast"}
    settings = settings | {"codec_options": settings.get("codec_options", {}) | quick}
    samples = spliced(_speech(), number, PIECES, SECONDS * RATE // PIECES).astype(np.int16)
    draft = FOLDER / f"{number}.draft"
    draft.write_bytes(encoded(samples, container, codec, rate=48_000, **settings))
    draft.rename(FOLDER / str(number))


def distinct_takes(count):
    FOLDER.mkdir(exist_ok=True)
    paths = [FOLDER / str(number) for number in range(count)]
    if missing := [number for number, path in enumerate(paths) if not path.exists()]:
        with ProcessPoolExecutor() as pool:
            list(pool.map(_write, missing, chunksize=20))
    return paths
