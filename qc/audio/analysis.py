"""Run the fast lane: everything that is measured on every recording."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from qc.audio import levels, silero, spool
from qc.audio.background import background_frames
from qc.audio.bandwidth import Bandwidth
from qc.audio.decode import Progress, decode
from qc.audio.fingerprint import Fingerprint, band_energies, find_landmarks
from qc.audio.samples import FRAME, FRAMES_PER_S, RATE, Floats, Mask, Samples
from qc.audio.segmentation import Span, segments
from qc.audio.spectra import BLOCK, CHUNK, HOP, spectra
from qc.audio.voice_activity import runs, voiced_frames, webrtc_frames, with_masked_edges
from qc.audio.voice_traits import pitched_ratio
from qc.rules import Measurements, Rules

STEP = math.lcm(FRAME, CHUNK)  # Pieces start where a frame and a chunk both do.


@dataclass(frozen=True)
class Analysis:
    samples: Samples
    measurements: Measurements
    segments: list[Span]
    fingerprint: Fingerprint


class _Speech(NamedTuple):
    """What was found in one piece of a recording."""

    powers: Floats
    voiced: Mask
    behind: Mask
    fingerprint: Fingerprint


def warm_up() -> None:
    """Fetch and load the model, so that the first take does not wait for it."""
    silero.session(narrow=False)


def analyse(source: Path | BinaryIO, rules: Rules, progress: Progress | None = None) -> Analysis:
    """Decode and measure a file. Raises Refused only when the file is at fault.

    `progress` gets the seconds of audio done, every few seconds of audio. The count runs through
    the recording twice: once to decode it, once to measure it.
    """
    return analyse_samples(decode(source, rules, progress), rules, progress)


def analyse_samples(samples: Samples, rules: Rules, progress: Progress | None = None) -> Analysis:
    """Measure working audio. What is too long for memory is heard in pieces of equal length."""
    count = math.ceil(len(samples) / spool.IN_MEMORY)
    size = math.ceil(len(samples) / count / STEP) * STEP
    found = [
        _find_speech(piece, number * size, rules, progress)
        for number, piece in enumerate(spool.blocks(samples, size))
    ]
    powers, voiced, behind, fingerprints = zip(*found, strict=True)
    measurements = _measure(samples, *map(np.concatenate, (powers, voiced, behind)))
    spool.release(samples)
    return Analysis(
        samples=samples,
        measurements=measurements,
        segments=segments(measurements.speech, measurements.duration_s, rules),
        fingerprint=Fingerprint(np.concatenate([each.landmarks for each in fingerprints])),
    )


def _find_speech(samples: Samples, start: int, rules: Rules, progress: Progress | None) -> _Speech:
    """Find the speech in the piece that begins at sample `start` of its recording."""
    powers = levels.frame_powers(samples)
    gain = levels.normal_gain(powers)
    centred = levels.without_offset(samples)
    probabilities, energies = _scan_spectra(centred, start, gain, progress)
    voiced = voiced_frames(webrtc_frames(centred, gain), probabilities)
    voiced = _add_speech_near_bursts(samples, powers, voiced)
    voiced = with_masked_edges(voiced, levels.snr_db(powers, voiced))
    behind = np.zeros_like(voiced)
    if rules.has_one_speaker:
        behind = background_frames(samples, powers, voiced)
    # Nor is it fingerprinted, or two people with one television would look like copies.
    voiced &= ~behind
    steps, shapes = find_landmarks(energies, voiced)
    return _Speech(powers, voiced, behind, Fingerprint.of(steps + start // HOP, shapes))


def _scan_spectra(
    samples: Samples, start: int, gain: float, progress: Progress | None
) -> tuple[Floats, Floats]:
    """Compute speech probabilities and the fingerprint's energies in one pass over the spectra."""
    detector = silero.Silero(Bandwidth.of(samples))
    probabilities, energies = [], []
    for done, block in enumerate(spectra(samples, gain), start=1):
        probabilities.append(detector.probabilities(block))
        energies.append(band_energies(block))
        if progress:
            progress((start + min(done * BLOCK, len(samples))) / RATE)
    return np.concatenate(probabilities), np.concatenate(energies)


def _add_speech_near_bursts(samples: Samples, powers: Floats, voiced: Mask) -> Mask:
    """Detect speech again without bursts, which set the gain too low and dull both detectors.

    Only a first pass can tell how loud the speech is, and so what counts as a burst.
    """
    if voiced.sum() < FRAMES_PER_S:  # with no speech to go by, faint barks would pass for it
        return voiced
    speech = levels.loud_speech(powers, voiced)
    loud = levels.bursts(powers, speech)
    if not loud.any():
        return voiced
    quieter = levels.attenuate_bursts(samples, powers, speech, loud)
    gain = levels.normal_gain(powers[~loud])
    detector = silero.Silero(Bandwidth.of(quieter))
    probabilities = np.concatenate([*map(detector.probabilities, spectra(quieter, gain))])
    # The first pass stands, since a burst may be a shouted word; this one adds speech around it.
    return voiced | voiced_frames(webrtc_frames(quieter, gain) & ~loud, probabilities)


def _measure(samples: Samples, powers: Floats, voiced: Mask, behind: Mask) -> Measurements:
    duration_s = len(samples) / RATE
    voiced_s = int(voiced.sum()) / FRAMES_PER_S
    return Measurements(
        duration_s=round(duration_s, 3),
        voiced_s=voiced_s,
        silence_ratio=round(1 - voiced_s / duration_s, 4),
        speech=(runs(voiced) / FRAMES_PER_S).tolist(),
        peak_db=levels.peak_db(samples),
        speech_db=levels.speech_db(powers, voiced),
        snr_db=levels.snr_db(powers, voiced),
        clipped_ratio=levels.clipped_ratio(samples, voiced),
        background_s=int(behind.sum()) / FRAMES_PER_S,
        pitched_ratio=pitched_ratio(samples, powers, voiced),
    )
