"""Decoded blocks of any format -> 16 kHz mono 16-bit. Mixing comes first: it halves the work."""

from collections.abc import Iterable, Iterator
from functools import reduce

import av
import numpy as np
from av.audio.plane import AudioPlane

from qc.audio.samples import RATE, Floats, Samples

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


def resampled(blocks: Iterable[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """Blocks of one sample rate, through libswresample and its low-pass filter."""
    resampler = av.AudioResampler("s16", "mono", RATE, threads=1)
    for block in blocks:
        mono = av.AudioFrame.from_ndarray(_mixed(_channels(block))[None], "fltp", "mono")
        mono.sample_rate = rate
        yield from map(_as_array, resampler.resample(mono))
    yield from map(_as_array, resampler.resample(None))


def _as_array(frame: av.AudioFrame) -> Samples:
    return _plane(frame, 0, "i2", frame.samples)


def _plane(frame: av.AudioFrame, index: int, kind: str, count: int) -> np.ndarray:
    """A view, where `to_ndarray` would copy."""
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


def _mixed(channels: list[Floats]) -> Floats:
    """The channels' mean, or the loudest alone where they are out of phase and would cancel."""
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
