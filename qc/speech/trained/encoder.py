"""Turn speech into features with the first layers of a Whisper's encoder.

The last layers serve Whisper's decoder, and say less about the sounds of a language that it does
not know. The speech is also sped up: the head learns no worse, and the encoder has less to do.
"""

import re
import shutil
import struct
from pathlib import Path
from typing import BinaryIO

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from qc.audio.samples import FRAME, FRAMES_PER_S, Clip, Samples
from qc.speech.whisper.engine import features, load_model
from qc.speech.whisper.windows import Window, windows

FOLDER = "encoder"
SHARE_OF_LAYERS = 2 / 3
SPEED = 1.75
STEP_S = 2 * SPEED / FRAMES_PER_S  # The encoder halves its input's frames.
# Features carry their place in the window, and most pieces that a model learns from are short.
LONGEST_S = 10.0
LAYER = re.compile(rb"(en|de)coder/layer_(\d+)/")
Features = NDArray[np.float16]


class Encoder:
    def __init__(self, model: Path, threads: int) -> None:
        self.whisper = load_model(model / FOLDER, threads)

    def encode(self, samples: Samples) -> Features:
        """Return a row of features for every STEP_S of at most 30 s."""
        heard = len(samples) // FRAME
        mels = features([samples], self.whisper.n_mels, heard + 2)
        places = np.arange(max(1, int(heard / SPEED) // 2) * 2) * SPEED + (SPEED - 1) / 2
        before, share = places.astype(int), (places % 1).astype(np.float32)
        faster = mels[..., before] * (1 - share) + mels[..., before + 1] * share
        given = ctranslate2.StorageView.from_array(np.ascontiguousarray(faster))
        encoded = self.whisper.encode(given, to_cpu=True).to(ctranslate2.DataType.float32)
        return np.array(encoded)[0].astype(np.float16)


def windows_of(clip: Clip) -> list[Window]:
    return windows(clip, LONGEST_S)


def cut_from(whisper: Path, model: Path) -> None:
    """Copy a CTranslate2 Whisper into a model's folder, without the layers that go unused.

    One layer of the decoder stays, since CTranslate2 loads no Whisper without it.
    """
    (target := model / FOLDER).mkdir()
    for file in [whisper / "config.json", *whisper.glob("vocabulary.*")]:
        shutil.copyfile(file, target / file.name)
    with (whisper / "model.bin").open("rb") as source, (target / "model.bin").open("wb") as out:
        header_end, variables = _variables(source)
        aliases = source.read()
        layers = {name: LAYER.match(name) for name in variables}
        depth = 1 + max(int(at[2]) for at in layers.values() if at and at[1] == b"en")
        limit = {b"en": round(depth * SHARE_OF_LAYERS), b"de": 1}
        kept = [variables[n] for n, at in layers.items() if not at or int(at[2]) < limit[at[1]]]
        source.seek(0)
        out.write(source.read(header_end) + struct.pack("I", len(kept)))
        for start, end in kept:
            source.seek(start)
            out.write(source.read(end - start))
        out.write(aliases)


def _variables(file: BinaryIO) -> tuple[int, dict[bytes, tuple[int, int]]]:
    """Read a model.bin up to its aliases. Return where its header ends, and each variable lies."""

    def number(kind: str) -> int:
        return struct.unpack(kind, file.read(struct.calcsize(kind)))[0]

    number("I")  # The format's version, then the model's kind and its revision.
    file.seek(number("H") + 4, 1)
    header_end, variables = file.tell(), {}
    for _ in range(number("I")):
        start, name = file.tell(), file.read(number("H"))
        file.seek(4 * number("B") + 1, 1)  # Its shape and its type.
        variables[name] = start, file.seek(number("I"), 1)
    return header_end, variables
