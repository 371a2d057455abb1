"""Decode an untrusted file to the working audio, in process, with FFmpeg.

The length is counted, never read from a header. The file's faults are kept apart from those of our
storage.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

import av
import numpy as np
from av.audio.plane import AudioPlane
from av.container import InputContainer

from qc.audio import spool
from qc.audio.samples import FULL_SCALE, RATE, Floats, Samples
from qc.rules import Rules

OPTIONS = {
    # Only formats that hold their own audio: playlists and concat lists point elsewhere.
    "format_whitelist": "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav",
    "protocol_whitelist": "none",
}
SPARE_BYTES = 64_000_000  # more than FFmpeg asks for at once on a sound file

Progress = Callable[[float], None]

GRACE_S = 2.0  # a recorder that stops at the limit runs a little over
BLOCK = 65_536  # samples gathered before converting: few Python calls, yet within the CPU's cache
SAMPLE_RATES = range(4_000, 768_001)
# Bounds the work on a take: as much as ten minutes of eight channels at 48 kHz.
SAMPLES_A_SECOND, LEAST_ALLOWED_S = 8 * 48_000, 600
LOST_PACKET_S = (0.01, 0.12)  # the least and most silence that stands in for a bad packet
DEMUX_ATTEMPTS = 100
FAINT = FULL_SCALE // 25  # a peak of -28 dB

# Sample format -> array type, the value of silence, full scale.
FORMATS = {
    "u8": ("u1", 128, 2.0**7),
    "s16": ("i2", 0, 2.0**15),
    "s32": ("i4", 0, 2.0**31),
    "s64": ("i8", 0, 2.0**63),
    "flt": ("f4", 0, 1.0),
    "dbl": ("f8", 0, 1.0),
}
HEADROOM = 8.0  # floats may pass full scale, but not by enough to overflow a sum
CANCELLED = 0.25  # of the energy that unrelated channels would add up to


class Refused(Exception):
    """The file itself is at fault. `flag` is "unreadable" or "too_long"; str() is the reason."""

    def __init__(self, flag: str, reason: str) -> None:
        super().__init__(flag, reason)
        self.flag = flag

    def __str__(self) -> str:
        return str(self.args[1])


class Form(NamedTuple):
    """How a file's sound was recorded."""

    rate: int
    channels: int


class _Reader:
    """A file that keeps a storage error, which FFmpeg would pass off as damage or an early end."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file = file
        self.size = size
        self.position = 0
        self.failure: Exception | None = None

    def read(self, count: int) -> bytes:
        if self.failure or self.position >= self.size:
            return b""
        try:
            self.file.seek(self.position)
            data = self.file.read(count)
        except Exception as failure:
            self.failure = failure
            return b""
        self.position += len(data)
        return data

    def seek(self, offset: int, whence: int) -> int:
        # A damaged header can point anywhere, and that must not look like an I/O error.
        position = offset + (0, self.position, self.size)[whence]
        if not 0 <= position < 2**63:
            return -1
        self.position = position
        return position

    def tell(self) -> int:
        return self.position


@contextmanager
def open_audio(file: BinaryIO, max_bytes: int | None) -> Iterator[InputContainer]:
    """Open the container in a seekable file, and check that FFmpeg can decode its sound track."""
    file.seek(0, io.SEEK_END)
    size = file.tell()
    if not size:
        raise Refused("unreadable", "The file is empty.")
    if max_bytes is not None and size > max_bytes:
        raise Refused("too_long", f"The file is larger than {max_bytes / 1e6:g} MB.")
    reader = _Reader(file, size)
    try:
        with _open_container(reader) as container:
            if not container.streams.audio:
                raise Refused("unreadable", "The file has no sound track.")
            if container.streams.audio[0].codec_context is None:
                # Older telephone corpora are shortened µ-law, which FFmpeg lacks.
                is_sphere = container.format.name == "nistsphere"
                advice = " Convert it to WAV with sph2pipe." if is_sphere else ""
                raise Refused("unreadable", f"The sound is in an unknown encoding.{advice}")
            yield container
    finally:
        if reader.failure:
            raise reader.failure


def _raise_if_out_of_memory(error: av.FFmpegError) -> None:
    """Raise MemoryError if memory is really short.

    FFmpeg also says "out of memory" when a damaged file claims an absurd size.
    """
    if isinstance(error, MemoryError):
        np.empty(SPARE_BYTES, np.uint8)  # raises MemoryError if the shortage is real


def _open_container(reader: _Reader) -> InputContainer:
    try:
        return av.open(reader, "r", container_options=OPTIONS, metadata_errors="ignore")
    except av.FFmpegError as error:
        _raise_if_out_of_memory(error)
        raise Refused("unreadable", "The file is not audio, or its header is damaged.") from error


def form_of(source: Path | BinaryIO) -> Form:
    """Return the rate and the channels that a file's sound starts with. Raises Refused."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            return form_of(file)
    with open_audio(source, None) as container:
        decoder = container.streams.audio[0].codec_context
        return Form(_supported(decoder.sample_rate), decoder.layout.nb_channels)


def decode(
    source: Path | BinaryIO,
    rules: Rules,
    progress: Progress | None = None,
    *,
    rate: int = RATE,
    channel: int | None = None,
) -> Samples:
    """Return the file's working audio, or the same at another `rate`. Long audio is spooled.

    With a `channel`, counted from 0, the others are left out instead of mixed in.
    Raises Refused only when the file is at fault; any other failure is ours.
    """
    if isinstance(source, Path):
        with source.open("rb") as file:
            return decode(file, rules, progress, rate=rate, channel=channel)
    with open_audio(source, rules.max_bytes) as container:
        decoder = container.streams.audio[0].codec_context
        if channel is not None and channel >= (count := decoder.layout.nb_channels):
            reason = f"The file has {count} channel(s), so none is number {channel + 1}."
            raise Refused("unreadable", reason)
        mixed_early = channel is None and _ask_for_mono(decoder)
        samples = spool.gather(_pcm(container, rules, progress, rate, channel))
    if mixed_early and all(block.max() < FAINT for block in spool.blocks(samples)):
        # The channels may have cancelled, which only shows when they are decoded apart.
        with open_audio(source, rules.max_bytes) as container:
            return spool.gather(_pcm(container, rules, progress, rate, channel))
    return samples


def decode_as_recorded(
    file: BinaryIO, out: IO[bytes], progress: Progress, *, only_16_bits: bool = False
) -> tuple[int, int]:
    """Write the file's sound as bare mono samples at its own rate. Return that, and their bytes.

    They have 24 bits if the file keeps more than 16 without loss, and else 16. Raises Refused.
    """
    with open_audio(file, None) as container:
        decoder = container.streams.audio[0].codec_context
        rate = _supported(decoder.sample_rate)
        # Lossy codecs decode to floats too.
        is_deep = decoder.format.packed.name == "s32" or decoder.name.startswith("pcm_f")
        kind = "s32" if is_deep and not only_16_bits else "s16"
        for pcm in _pcm(container, Rules().unlimited(), progress, rate, None, kind):
            if kind == "s32":  # Without each sample's lowest byte.
                pcm = np.asarray(pcm).view("u1").reshape(-1, 4)[:, 1:].copy().data
            out.write(pcm)
    return rate, 2 if kind == "s16" else 3


def _ask_for_mono(decoder: av.AudioCodecContext) -> bool:
    """Have a stereo Opus decoder mix to mono, and return whether it will.

    Browsers write stereo Opus, and mixing inside the decoder saves half of its work.
    """
    header = decoder.extradata or b""  # RFC 7845: channel count at byte 9, mapping family at 18
    if decoder.name != "opus" or header[9:10] != b"\2" or header[18:19] != b"\0":
        return False
    decoder.extradata = header[:9] + b"\1" + header[10:]
    decoder.layout = "mono"
    return True


def _pcm(
    container: InputContainer,
    rules: Rules,
    progress: Progress | None,
    rate: int,
    channel: int | None,
    kind: str = "s16",
) -> Iterator[memoryview]:
    count = 0
    blocks = _gather(_frames(container, rules.max_duration_s))
    if rules.max_duration_s is not None:
        blocks = _limit_work(blocks, max(rules.max_duration_s, LEAST_ALLOWED_S))
    for _, run in groupby(blocks, key=lambda block: _supported(block.sample_rate)):
        for samples in _resample(run, rate, channel, kind):
            yield samples.data
            count += len(samples)
            if progress:
                progress(count / rate)
    if not count:
        raise Refused("unreadable", "The file is empty: it holds no audio that can be decoded.")


def _supported(rate: int) -> int:
    if rate not in SAMPLE_RATES:
        raise Refused("unreadable", f"A sample rate of {rate} Hz is not supported.")
    return rate


def _limit_work(blocks: Iterator[av.AudioFrame], limit_s: float) -> Iterator[av.AudioFrame]:
    left = (limit_s + 2 * GRACE_S) * SAMPLES_A_SECOND
    for block in blocks:
        channels = block.layout.nb_channels
        left -= block.samples * channels
        if left < 0:
            form = f"{channels} channels at {block.sample_rate} Hz"
            raise Refused("too_long", f"The audio is longer than the limit for {form}.")
        yield block


def _packets(container: InputContainer) -> Iterator[av.Packet | None]:
    """Yield each packet that can be read, even past damage. An empty one flushes the decoder."""
    for _ in range(DEMUX_ATTEMPTS):
        try:
            yield from container.demux(container.streams.audio[0])
            return
        except av.FFmpegError as error:
            _raise_if_out_of_memory(error)
    yield None


def _frames(container: InputContainer, max_duration_s: float | None) -> Iterator[av.AudioFrame]:
    """Yield decoded frames, with silence for bad packets so that later speech keeps its time."""
    decoder = container.streams.audio[0].codec_context
    limit_s = float("inf") if max_duration_s is None else max_duration_s
    seconds = 0.0
    started = False
    for packet in _packets(container):
        try:
            frames = decoder.decode(packet)
            started = started or bool(frames)
        except av.FFmpegError as error:
            _raise_if_out_of_memory(error)
            frames = [_silence_for(packet)] if started and packet and packet.size else []
        for frame in frames:
            seconds += frame.samples / max(frame.sample_rate, 1)
            if seconds > limit_s + GRACE_S:
                raise Refused("too_long", f"The audio is longer than the limit of {limit_s:g} s.")
            yield frame


def _silence_for(packet: av.Packet) -> av.AudioFrame:
    rate = packet.stream.codec_context.sample_rate
    rate = rate if rate in SAMPLE_RATES else RATE
    seconds = np.clip(float((packet.duration or 0) * (packet.time_base or 0)), *LOST_PACKET_S)
    frame = av.AudioFrame.from_ndarray(np.zeros((1, round(seconds * rate)), "f4"), "fltp", "mono")
    frame.sample_rate = rate
    return frame


def _gather(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Join small frames into blocks, each of one rate, layout and sample format."""
    fifo = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # phones leave gaps in timestamps, which the FIFO would refuse
        try:
            fifo.write(frame)
        except ValueError:  # the stream changed its rate, layout or sample format
            yield from filter(None, [fifo.read()])
            fifo = av.AudioFifo()
            fifo.write(frame)
        if fifo.samples >= BLOCK:
            yield from filter(None, [fifo.read()])
    yield from filter(None, [fifo.read()])


def _resample(
    blocks: Iterable[av.AudioFrame], rate: int, channel: int | None, kind: str
) -> Iterator[Samples]:
    """Convert blocks of one sample rate through libswresample and its low-pass filter.

    Mixing to mono comes first, since it halves the work.
    """
    resampler = av.AudioResampler(kind, "mono", rate, threads=1)
    for block in blocks:
        channels = _channels(block)
        # The silence that stands in for a bad packet has one channel.
        chosen = _mix(channels) if channel is None else channels[min(channel, len(channels) - 1)]
        mono = av.AudioFrame.from_ndarray(np.ascontiguousarray(chosen)[None], "fltp", "mono")
        mono.sample_rate = block.sample_rate
        yield from map(_as_array, resampler.resample(mono))
    yield from map(_as_array, resampler.resample(None))


def _as_array(frame: av.AudioFrame) -> Samples:
    return _plane(frame, 0, FORMATS[frame.format.name][0], frame.samples)


def _plane(frame: av.AudioFrame, index: int, kind: str, count: int) -> np.ndarray:
    """Return a view of one plane, where `to_ndarray` would copy it."""
    return np.frombuffer(AudioPlane(frame, index), kind, count)  # type: ignore[call-overload]


def _channels(block: av.AudioFrame) -> list[Floats]:
    kind, silence, full_scale = FORMATS[block.format.packed.name]
    count = block.layout.nb_channels
    if block.format.is_planar:
        raw = [_plane(block, index, kind, block.samples) for index in range(count)]
    else:
        interleaved = _plane(block, 0, kind, block.samples * count)
        raw = [interleaved[index::count] for index in range(count)]
    if kind.startswith("f"):
        return [_finite(channel).astype(np.float32, copy=False) for channel in raw]
    return [(channel.astype(np.float32) - silence) / full_scale for channel in raw]


def _finite(channel: Floats) -> Floats:
    if channel.min() >= -HEADROOM and channel.max() <= HEADROOM:  # false for NaN too
        return channel
    return np.nan_to_num(channel, posinf=0, neginf=0).clip(-HEADROOM, HEADROOM)


def _mix(channels: list[Floats]) -> Floats:
    """Average the channels, or take the loudest if they are out of phase and would cancel."""
    if len(channels) == 1:
        return channels[0]
    mix = reduce(np.add, channels)
    energies = [_energy(channel) for channel in channels]
    if _energy(mix) < CANCELLED * sum(energies):
        return channels[energies.index(max(energies))]
    mix /= len(channels)
    return mix


def _energy(channel: Floats) -> float:
    return float(np.einsum("i,i", channel, channel))
