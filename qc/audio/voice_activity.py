"""Find the 10 ms frames that are speech: WebRTC's detector, counted only where Silero agrees."""

import numpy as np
import webrtcvad
from numpy.typing import NDArray

from qc.audio.samples import FRAME, RATE, Floats, Mask, Samples, to_samples
from qc.audio.spectra import CHUNK

WEBRTC_MODE = 1
BLOCK = 400 * FRAME
# A stretch is speech while Silero stays over LIKELY, provided that it once reaches SURE.
LIKELY = 0.3
SURE = 0.95
BRIDGED_FRAMES = 10  # shorter gaps are the closures inside words
MIN_RUN_FRAMES = 10
# Noise hides the faint edges of words: frames given back to each run, by signal-to-noise ratio.
MASKING_SNR_DB = (5, 22)
MASKED_FRAMES = (12, 0)


def webrtc_frames(samples: Samples, gain: float) -> Mask:
    detector = webrtcvad.Vad(WEBRTC_MODE)  # it adapts to what it hears, so each clip gets its own
    speech: list[bool] = []
    size = 2 * FRAME
    for start in range(0, len(samples), BLOCK):
        pcm = to_samples(samples[start : start + BLOCK] * np.float32(gain)).tobytes()
        ends = range(size, len(pcm) + 1, size)
        speech += [detector.is_speech(pcm[end - size : end], RATE, FRAME) for end in ends]
    return np.array(speech, bool)


def voiced_frames(webrtc: Mask, probabilities: Floats) -> Mask:
    """Combine the two detectors' results, and remove flicker."""
    neural = np.zeros(len(probabilities), bool)
    for start, end in runs(probabilities > LIKELY):
        neural[start:end] = probabilities[start:end].max() >= SURE
    frame_middles = np.arange(len(webrtc)) * FRAME + FRAME // 2
    voiced = webrtc & neural[frame_middles // CHUNK]
    for start, end in runs(~voiced):
        if end - start < BRIDGED_FRAMES and start > 0 and end < len(voiced):
            voiced[start:end] = True
    for start, end in runs(voiced):
        if end - start < MIN_RUN_FRAMES:
            voiced[start:end] = False
    return voiced


def with_masked_edges(voiced: Mask, snr_db: float | None) -> Mask:
    """Widen each run by what noise hid, so that a noisy home earns the same as a quiet one."""
    if snr_db is None:
        return voiced
    hidden = round(np.interp(snr_db, MASKING_SNR_DB, MASKED_FRAMES))
    before = hidden // 3  # words fade more slowly than they start
    widened = voiced.copy()
    for start, end in runs(voiced):
        widened[max(start - before, 0) : end + hidden - before] = True
    return widened


def runs(mask: Mask) -> NDArray[np.intp]:
    """Return the [start, end) of each stretch that is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
