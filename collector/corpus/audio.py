"""Reads working audio a block at a time, and checks it against what was measured."""

import struct
import wave
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO

from collector.corpus.verifying import Unfit
from collector.recordings import files
from collector.refusals import Outage

RATE, WIDTH = 16_000, 2
BLOCK = 1 << 20
Spans = Sequence[Sequence[float]]


class Audio:
    def __init__(
        self, file: IO[bytes], size: int, label: str, duration_ms: int, silenced: Spans
    ) -> None:
        self._silenced = [[round(time * RATE) * WIDTH for time in span] for span in silenced]
        self._file, self._label = file, label
        if not size:
            raise self._unfit("is empty (zero bytes)")
        try:
            with wave.open(file, "rb") as header:
                shape, self._offset = header.getparams(), file.tell()
        except (wave.Error, EOFError, RuntimeError) as error:
            raise self._unfit("is not a WAV file") from error
        if shape[:3] != (1, WIDTH, RATE):
            raise self._unfit("is not 16 kHz, mono and 16-bit")
        self.frames = min(shape.nframes, (size - self._offset) // WIDTH)
        if not self.frames or abs(self.frames * 1000 / RATE - duration_ms) > 1:
            raise self._unfit(f"lasts {self.frames / RATE:g} s, not {duration_ms / 1000:g} s")

    def blocks(self, first: int, last: int) -> Iterator[bytes]:
        self._file.seek(self._offset + first * WIDTH)
        for position in range(first * WIDTH, last * WIDTH, BLOCK):
            wanted = min(BLOCK, last * WIDTH - position)
            if len(block := self._file.read(wanted)) < wanted:
                raise self._unfit("was cut short while it was being read")
            for start, end in self._silenced:
                first_byte, last_byte = max(start - position, 0), min(end - position, wanted)
                if first_byte < last_byte:
                    block = block[:first_byte] + bytes(last_byte - first_byte) + block[last_byte:]
            yield block

    def _unfit(self, fault: str) -> Unfit:
        return _unfit(self._label, fault)


@contextmanager
def opened(name: str, recording: str, duration_ms: int, silenced: Spans) -> Iterator[Audio]:
    label = f"{recording} ({name})"
    with ExitStack() as stack:
        try:
            file = stack.enter_context(files.reading(name))
        except Outage as outage:
            if isinstance(outage.__cause__, FileNotFoundError):
                raise _unfit(label, "is missing") from outage
            raise
        yield Audio(file, file.size, label, duration_ms, silenced)


def wav_header(frames: int) -> bytes:
    """Written afresh, so that no tag in a stored file can travel."""
    size = frames * WIDTH
    shape = struct.pack("<IHHIIHH", 16, 1, 1, RATE, RATE * WIDTH, WIDTH, 8 * WIDTH)
    return struct.pack("<4sI8s20s4sI", b"RIFF", 36 + size, b"WAVEfmt ", shape, b"data", size)


def _unfit(label: str, fault: str) -> Unfit:
    advice = "Restore it from a backup, or reject the recording and make a new release."
    return Unfit(f"the audio of {label} {fault}. {advice}")
