"""Clips from the spoken fixtures: odd takes are one woman's voice, even takes one man's."""

import numpy as np

from qc.audio.samples import RATE, Clip
from tests.qc.sounds import measure, take


def clip(*pieces):
    samples = np.concatenate(pieces)
    return Clip(samples, measure(samples).speech)


def part(number, start_s, end_s):
    return take(number)[round(start_s * RATE) : round(end_s * RATE)]
