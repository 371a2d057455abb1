"""Turn speech into features with the first layers of a Whisper's encoder.

The last layers serve Whisper's decoder, and say less about the sounds of a language that it does
not know.
"""

import re
import shutil
import struct
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from qc.audio.samples import FRAME, RATE, Clip
from qc.speech.whisper.engine import features, load_model
from qc.speech.whisper.windows import Window, windows

FOLDER = "encoder"
SHARE_OF_LAYERS = 2 / 3
STEP = 2 * FRAME  # The encoder halves its input's frames.
STEP_S = STEP / RATE
LONGEST_S = 14.0  # Attention costs more on a longer input.
MARGIN_S = 0.25
LAYER = re.compile(rb"(en|de)coder/layer_(\d+)/")
Features = NDArray[np.float16]


class Encoder:
    def __init__(self, model: Path, threads: int) -> None:
        self.whisper = load_model(model / FOLDER, threads)

    def encode(self, windows: Iterable[Window]) -> Iterator[Features]:
        """Yield each window's features, a row for every STEP_S.

        Short windows are heard end to end. Whisper hears a few seconds much better among other
        speech, even another person's, than alone or before silence.
        """
        run: list[Window] = []
        for window in windows:
            if run and sum(each.seconds for each in run) + window.seconds > LONGEST_S:
                yield from self._encode_together(run)
                run = []
            run.append(window)
        if run:
            yield from self._encode_together(run)

    def _encode_together(self, run: Sequence[Window]) -> list[Features]:
        steps = [len(window.samples) // STEP for window in run]
        # Each at its own level, so that a loud neighbour does not drown a quiet one.
        mels = [
            features([window.samples], self.whisper.n_mels, 2 * count)
            for window, count in zip(run, steps, strict=True)
        ]
        given = ctranslate2.StorageView.from_array(np.concatenate(mels, axis=2))
        encoded = self.whisper.encode(given, to_cpu=True).to(ctranslate2.DataType.float32)
        return np.split(np.array(encoded)[0].astype(np.float16), np.cumsum(steps)[:-1])


def windows_of(clip: Clip) -> list[Window]:
    """Cut a clip's speech into windows, with less silence round them than a decoder needs."""
    return [
        Window(
            clip,
            max(window.start_s, window.speech[0][0] - MARGIN_S),
            min(window.end_s, window.speech[-1][1] + MARGIN_S),
        )
        for window in windows(clip, LONGEST_S)
    ]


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
