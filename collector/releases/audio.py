"""Opens a recording's audio for a release: checked against its measured length, and silenced."""

import gc
import tempfile
import wave
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, BinaryIO, cast

from collector.core.refusals import Outage
from collector.core.storage import files
from collector.recordings.models import Recording
from collector.releases.content import ROUNDING_S, Unfit
from qc.audio.wav import RATE, SAMPLE_BYTES

BLOCK = 1 << 20
Spans = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Audio:
    """Mono samples that lie in a file from `offset` on, and are read in blocks."""

    file: IO[bytes]
    label: str
    silenced: Spans
    frames: int
    offset: int = 0
    rate: int = RATE
    width: int = SAMPLE_BYTES

    def blocks(self, first: int, last: int) -> Iterator[bytes]:
        """Yield the samples from frame `first` up to `last`, with silenced spans as zeros."""
        silenced = [[round(s * self.rate) * self.width for s in span] for span in self.silenced]
        self.file.seek(self.offset + first * self.width)
        for position in range(first * self.width, last * self.width, BLOCK):
            wanted = min(BLOCK, last * self.width - position)
            if len(block := self.file.read(wanted)) < wanted:
                raise _unfit(self.label, "was cut short while it was being read")
            for start, end in silenced:
                first_byte, last_byte = max(start - position, 0), min(end - position, wanted)
                if first_byte < last_byte:
                    block = block[:first_byte] + bytes(last_byte - first_byte) + block[last_byte:]
            yield block


@contextmanager
def open_working(name: str, recording: str, duration_ms: int, silenced: Spans) -> Iterator[Audio]:
    """Open the working audio stored under `name`. A missing file stops the release."""
    label = f"{recording} ({name})"
    with ExitStack() as stack:
        try:
            file = stack.enter_context(files.reading(name))
        except Outage as outage:
            if isinstance(outage.__cause__, FileNotFoundError):
                raise _unfit(label, "is missing") from outage
            raise
        if not (size := file.size):
            raise _unfit(label, "is empty (zero bytes)")
        try:
            with wave.open(file, "rb") as header:
                shape, offset = header.getparams(), file.tell()
        except (wave.Error, EOFError, RuntimeError) as error:
            raise _unfit(label, "is not a WAV file") from error
        if shape[:3] != (1, SAMPLE_BYTES, RATE):
            raise _unfit(label, "is not 16 kHz, mono and 16-bit")
        frames = min(shape.nframes, (size - offset) // SAMPLE_BYTES)
        yield _measured(Audio(file, label, silenced, frames, offset), duration_ms, 1)


@contextmanager
def open_original(
    recording: Recording,
    duration_ms: int,
    silenced: Spans,
    tick: Callable[[], None],
    *,
    only_16_bits: bool,
) -> Iterator[Audio]:
    """Decode a recording's original at its own rate, into a file that has no name."""
    # Imported here so that the web server never loads the audio libraries.
    from qc.audio.decode import Refused, decode_as_recorded

    label = f"{recording.release_id} ({recording.original_name})"
    with tempfile.TemporaryFile() as pcm:
        with files.reading_verified(recording.original_name, recording.sha256) as original:
            try:
                rate, width = decode_as_recorded(
                    cast(BinaryIO, original), pcm, lambda _s: tick(), only_16_bits=only_16_bits
                )
            except Refused as refusal:
                raise _unfit(label, "cannot be decoded") from refusal
        gc.collect(1)  # PyAV's objects refer to each other, and hold far more than Python counts.
        audio = Audio(pcm, label, silenced, pcm.tell() // width, rate=rate, width=width)
        yield _measured(audio, duration_ms, ROUNDING_S * 1000)


def _measured(audio: Audio, duration_ms: int, slack_ms: float) -> Audio:
    """Return the audio if it is as long as it was measured, since every time depends on that."""
    if not audio.frames or abs(audio.frames * 1000 / audio.rate - duration_ms) > slack_ms:
        fault = f"lasts {audio.frames / audio.rate:g} s, not {duration_ms / 1000:g} s"
        raise _unfit(audio.label, fault)
    return audio


def _unfit(label: str, fault: str) -> Unfit:
    advice = "Restore it from a backup, or reject the recording and make a new release."
    return Unfit(f"the audio of {label} {fault}. {advice}")
