"""Measure how loud a recording is: its normal gain, speech level, noise and clipping."""

import math

import numpy as np

from qc.audio import spool
from qc.audio.samples import FRAME, FULL_SCALE, Floats, Mask, Samples, to_samples
from qc.audio.voice_activity import runs

BLOCK_FRAMES = 1_000
NORMAL_DB = -18.0  # where the detectors hear a clip's loud frames
LOUD_QUANTILE = 0.95
MAX_GAIN_DB = 50.0
NEGLIGIBLE_OFFSET = 2
CLIPPING = round(0.98 * FULL_SCALE)  # lossy codecs and resampling ripple a flat top
ROUNDING_NOISE = 1 / 12 / FULL_SCALE**2
MIN_PAUSE_FRAMES = 20
SPEECH_QUANTILE = 0.9  # the speech's loud frames, even if a cough was taken for speech
BURST_DB = 12.0  # over the loud frames; a voice's own peaks seldom get there
ATTENUATED_DB = -20.0  # under them: a burst left as loud as speech is often taken for it


def frame_powers(samples: Samples) -> Floats:
    """Return the power of each whole 10 ms frame, without any DC offset. Full scale is 1."""
    frames = _frames(samples)
    powers = np.empty(len(frames), np.float32)
    for start in range(0, len(frames), BLOCK_FRAMES):
        block = frames[start : start + BLOCK_FRAMES].astype(np.float32)
        block -= np.einsum("ij->i", block)[:, None] / FRAME
        powers[start : start + BLOCK_FRAMES] = np.einsum("ij,ij->i", block, block)
        spool.release(samples)
    powers /= FRAME * FULL_SCALE**2
    return powers


def without_offset(samples: Samples) -> Samples:
    """Centre the samples on zero. At a normal level, a DC offset would drown quiet speech."""
    offset = int(samples.mean(dtype=np.float32))
    if abs(offset) < NEGLIGIBLE_OFFSET:
        return samples
    centred = samples.clip(max(offset, 0) - FULL_SCALE, min(offset, 0) + FULL_SCALE - 1)
    centred -= offset
    return centred


def normal_gain(powers: Floats) -> float:
    """Return the gain that brings a clip to a normal level, so a quiet phone earns the same."""
    if not powers.any():
        return 1.0
    loud = _quantile(powers[powers > 0], LOUD_QUANTILE)
    return 10 ** (min(NORMAL_DB - _decibels(loud), MAX_GAIN_DB) / 20)


def loud_speech(powers: Floats, voiced: Mask) -> float:
    """Return the power of the speech's loud frames."""
    return _quantile(powers[voiced], SPEECH_QUANTILE)


def bursts(powers: Floats, speech: float) -> Mask:
    """Mark the frames of each sound far louder than the speech, such as a thump or a cough."""
    found = np.zeros(len(powers), bool)
    ceiling = speech * 10 ** (BURST_DB / 10)
    if speech > ROUNDING_NOISE and powers.max() > ceiling:
        for start, end in runs(powers > speech):
            found[start:end] = powers[start:end].max() > ceiling
    return found


def attenuate_bursts(samples: Samples, powers: Floats, speech: float, loud: Mask) -> Samples:
    """Return a centred copy with the loud frames turned down to well under the speech."""
    level = speech * 10 ** (ATTENUATED_DB / 10)
    centred = without_offset(samples)
    quieter = samples.copy() if centred is samples else centred
    frames = _frames(quieter)
    for start, end in runs(loud):
        frames[start:end] = to_samples(frames[start:end] * np.sqrt(level / powers[start:end, None]))
    return quieter


def peak_db(samples: Samples) -> float | None:
    peak = max(max(int(block.max()), -int(block.min())) for block in spool.blocks(samples))
    return _decibels((peak / FULL_SCALE) ** 2) if peak else None


def speech_db(powers: Floats, voiced: Mask) -> float | None:
    return _decibels(float(powers[voiced].mean())) if voiced.any() else None


def snr_db(powers: Floats, voiced: Mask) -> float | None:
    """Compare speech with the noise in its pauses or, with too few, in its quietest frames."""
    if not voiced.any():
        return None
    pauses = powers[~voiced]
    enough = len(pauses) >= MIN_PAUSE_FRAMES
    noise = _quantile(pauses, 0.5) if enough else _quantile(powers, 0.05)
    noise = max(noise, ROUNDING_NOISE)
    return _decibels(max(float(powers[voiced].mean()) / noise - 1, 0.01))


def clipped_ratio(samples: Samples, voiced: Mask) -> float:
    """Return the share of the speech's samples that are at full scale."""
    frames = _frames(samples)
    clipped = 0
    for start in range(0, len(frames), BLOCK_FRAMES):
        block = frames[start : start + BLOCK_FRAMES][voiced[start : start + BLOCK_FRAMES]]
        clipped += int(np.count_nonzero((block >= CLIPPING) | (block <= -CLIPPING)))
        spool.release(samples)
    return round(clipped / (FRAME * int(voiced.sum())), 5) if clipped else 0.0


def _frames(samples: Samples) -> Samples:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)


def _quantile(values: Floats, share: float) -> float:
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def _decibels(power: float) -> float:
    return round(10 * math.log10(max(power, ROUNDING_NOISE)), 1)
