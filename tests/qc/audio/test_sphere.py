"""NIST SPHERE, in each coding that corpora ship."""

import io

import numpy as np
import pytest

from qc.audio.decode import Refused, decode
from qc.rules import Rules
from tests.qc.sounds import sphere

CALL = np.random.default_rng(0).integers(-3000, 3000, (2048, 2))
BLOCK = 256


def side(data, channel):
    return decode(io.BytesIO(data), Rules(), channel=channel)


def shortened(samples):
    """Shorten's second version, with each sample Rice-coded as its difference from the last."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + (f"{value % 2**bits:0{bits}b}" if bits else "")

    def number(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    # Signed big-endian, the channels, the block's size, no predictor, no means, nothing skipped.
    bits = "".join(map(number, [3, samples.shape[1], BLOCK, 0, 0, 0]))
    steps = np.diff(samples, axis=0, prepend=0)
    for block in steps.reshape(-1, BLOCK, samples.shape[1]):
        for channel in block.T.tolist():
            bits += rice(1, 2) + rice(11, 3)
            bits += "".join(rice(2 * it if it >= 0 else -2 * it - 1, 12) for it in channel)
    bits += rice(4, 2)
    bits += "0" * (-len(bits) % 32)
    return b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)


@pytest.mark.parametrize(
    "data",
    [sphere(CALL), sphere(CALL, coding="pcm,embedded-shorten-v2.00", data=shortened(CALL))],
    ids=["pcm", "shorten"],
)
def test_each_channel_comes_out_exactly(data):
    assert np.array_equal(np.stack([side(data, 0), side(data, 1)], axis=1), CALL)
    with pytest.raises(Refused, match="has 2 channel"):
        side(data, 2)


def test_mu_law_is_expanded():
    data = sphere(CALL, coding="ulaw", data=b"\x80\x00" * len(CALL), width=1)
    assert (set(side(data, 0)), set(side(data, 1))) == ({32124}, {-32124})


def test_shortened_mu_law_is_refused_with_advice():
    data = sphere(CALL, coding="ulaw,embedded-shorten-v2.00", data=shortened(CALL), width=1)
    with pytest.raises(Refused, match="sph2pipe"):
        side(data, 0)
