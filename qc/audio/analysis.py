"""Run the fast lane: everything that is measured on every recording."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from qc.audio import levels, silero
from qc.audio.background import background_frames
from qc.audio.bandwidth import Bandwidth
from qc.audio.decode import Progress, decode
from qc.audio.fingerprint import Fingerprint, band_energies, find_landmarks
from qc.audio.samples import FRAMES_PER_S, RATE, Floats, Mask, Samples
from qc.audio.segmentation import Span, segments
from qc.audio.spectra import BLOCK, spectra
from qc.audio.voice_activity import runs, voiced_frames, webrtc_frames, with_masked_edges
from qc.audio.voice_traits import pitched_ratio
from qc.rules import Measurements, Rules


@dataclass(frozen=True)
class Analysis:
    samples: Samples
    measurements: Measurements
    segments: list[Span]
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
    powers = levels.frame_powers(samples)
    gain = levels.normal_gain(powers)
    centred = levels.without_offset(samples)
    probabilities, energies = _scan_spectra(centred, gain, progress)
    voiced = voiced_frames(webrtc_frames(centred, gain), probabilities)
    del centred  # Hours of audio leave room for one copy at a time.
    voiced = _add_speech_near_bursts(samples, powers, voiced)
    voiced = with_masked_edges(voiced, levels.snr_db(powers, voiced))
    behind = np.zeros_like(voiced)
    if rules.has_one_speaker:
        behind = background_frames(samples, powers, voiced)
    # Nor is it fingerprinted, or two people with one television would look like copies.
    voiced &= ~behind
    measurements = _measure(samples, powers, voiced, behind)
    return Analysis(
        samples=samples,
        measurements=measurements,
        segments=segments(measurements.speech, measurements.duration_s, rules),
        fingerprint=Fingerprint.of(*find_landmarks(energies, voiced)),
    )


def _scan_spectra(
    samples: Samples, gain: float, progress: Progress | None
) -> tuple[Floats, Floats]:
    """Compute speech probabilities and the fingerprint's energies in one pass over the spectra."""
    detector = silero.Silero(Bandwidth.of(samples))
    probabilities, energies = [], []
    for done, block in enumerate(spectra(samples, gain), start=1):
        probabilities.append(detector.probabilities(block))
        energies.append(band_energies(block))
        if progress:
            progress(min(done * BLOCK, len(samples)) / RATE)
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
