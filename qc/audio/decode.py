"""Any recording -> the working audio, in process. Length is counted, never read from a header."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from qc.audio.container import Refused, open_audio, raise_if_out_of_memory
from qc.audio.convert import resampled
from qc.audio.samples import FULL_SCALE, RATE, Samples
from qc.rules import Rules

__all__ = ["Progress", "Refused", "decode"]

Progress = Callable[[float], None]

GRACE_S = 2.0  # a recorder that stops at the limit runs a little over
BLOCK = 65_536  # samples gathered before converting: few Python calls, yet within the CPU's cache
SAMPLE_RATES = range(4_000, 768_001)
# Bounds the work on a take: as much as ten minutes of eight channels at 48 kHz.
SAMPLES_A_SECOND, LEAST_ALLOWED_S = 8 * 48_000, 600
LOST_PACKET_S = (0.01, 0.12)  # the least and most silence that stands in for a bad packet
DEMUX_ATTEMPTS = 100
FAINT = FULL_SCALE // 25  # a peak of -28 dB


def decode(source: Path | BinaryIO, rules: Rules, progress: Progress | None = None) -> Samples:
    """Raises Refused only when the file is at fault; any other failure is ours."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            return decode(file, rules, progress)
    with open_audio(source, rules.max_bytes) as container:
        mixed_early = _ask_for_mono(container.streams.audio[0].codec_context)
        samples = _samples(container, rules, progress)
    if mixed_early and samples.max() < FAINT:
        # The channels may have cancelled, which only shows when they are decoded apart.
        with open_audio(source, rules.max_bytes) as container:
            return _samples(container, rules, progress)
    return samples


def _ask_for_mono(decoder: av.AudioCodecContext) -> bool:
    """Browsers write stereo Opus, which its decoder can mix before doing half of its work."""
    header = decoder.extradata or b""  # RFC 7845: channel count at byte 9, mapping family at 18
    if decoder.name != "opus" or header[9:10] != b"\2" or header[18:19] != b"\0":
        return False
    decoder.extradata = header[:9] + b"\1" + header[10:]
    decoder.layout = "mono"
    return True


def _samples(container: InputContainer, rules: Rules, progress: Progress | None) -> Samples:
    pcm = bytearray()
    blocks = _gathered(_frames(container, rules.max_duration_s))
    if rules.max_duration_s is not None:
        blocks = _bounded(blocks, max(rules.max_duration_s, LEAST_ALLOWED_S))
    for rate, run in groupby(blocks, key=lambda block: block.sample_rate):
        if rate not in SAMPLE_RATES:
            raise Refused("unreadable", f"A sample rate of {rate} Hz is not supported.")
        for samples in resampled(run, rate):
            pcm += samples.data
            if progress:
                progress(len(pcm) / 2 / RATE)
    if not pcm:
        raise Refused("unreadable", "The file is empty: it holds no audio that can be decoded.")
    return np.frombuffer(pcm, np.int16)


def _bounded(blocks: Iterator[av.AudioFrame], limit_s: float) -> Iterator[av.AudioFrame]:
    left = (limit_s + 2 * GRACE_S) * SAMPLES_A_SECOND
    for block in blocks:
        channels = block.layout.nb_channels
        left -= block.samples * channels
        if left < 0:
            form = f"{channels} channels at {block.sample_rate} Hz"
            raise Refused("too_long", f"The audio is longer than the limit for {form}.")
        yield block


def _packets(container: InputContainer) -> Iterator[av.Packet | None]:
    """Every packet that can be read, going on past damage. An empty one flushes the decoder."""
    for _ in range(DEMUX_ATTEMPTS):
        try:
            yield from container.demux(container.streams.audio[0])
            return
        except av.FFmpegError as error:
            raise_if_out_of_memory(error)
    yield None


def _frames(container: InputContainer, max_duration_s: float | None) -> Iterator[av.AudioFrame]:
    """Decoded frames, with silence for bad packets so that later speech keeps its time."""
    decoder = container.streams.audio[0].codec_context
    limit_s = float("inf") if max_duration_s is None else max_duration_s
    seconds = 0.0
    started = False
    for packet in _packets(container):
        try:
            frames = decoder.decode(packet)
            started = started or bool(frames)
        except av.FFmpegError as error:
            raise_if_out_of_memory(error)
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


def _gathered(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Joins small frames into blocks, each of one rate, layout and sample format."""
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
