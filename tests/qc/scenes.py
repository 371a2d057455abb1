"""Real speech made to hesitate, turn away or whisper, or put in front of a television."""

import numpy as np

from qc.audio.analysis import analyse_samples
from qc.audio.levels import frame_powers
from qc.audio.samples import FRAME, FRAMES_PER_S, FULL_SCALE, RATE, to_samples
from qc.rules import Rules
from tests.qc.sounds import rms


def frames_of(measured):
    """A mask of the 10 ms frames that were counted as speech."""
    mask = np.zeros(round(measured.duration_s * FRAMES_PER_S) + 1, bool)
    for start, end in measured.speech:
        mask[round(start * FRAMES_PER_S) : round(end * FRAMES_PER_S)] = True
    return mask


def all_speech(samples):
    """A mask of anybody's speech, near or far."""
    measured = analyse_samples(samples, Rules().for_imports()).measurements
    return frames_of(measured)[: len(samples) // FRAME]


def speech_level(samples):
    """The root mean square of the speech alone, so that pauses do not lower it."""
    return FULL_SCALE * np.sqrt(frame_powers(samples)[all_speech(samples)].mean())


def with_speech_behind(samples, other, decibels):
    """`other` runs through the whole clip, pauses too, this far under the speaker's level."""
    gain = speech_level(samples) / speech_level(other) / 10 ** (decibels / 20)
    mixed = samples + np.resize(other, len(samples)) * gain
    return to_samples(mixed * min(1, 32_767 / np.abs(mixed).max()))


def _pause(samples, seconds):
    """Hiss as faint as the clip's own quietest moments."""
    floor = min(FULL_SCALE * np.sqrt(np.quantile(frame_powers(samples), 0.03)), 30)
    return to_samples(np.random.default_rng(0).normal(0, floor, round(seconds * RATE)))


def with_pauses(samples, pause_s=2, every_s=2):
    pause, step = _pause(samples, pause_s), round(every_s * RATE)
    pieces = np.split(samples, range(step, len(samples), step))
    return np.concatenate([part for piece in pieces for part in (piece, pause)])


def between_taps(samples, before_s, after_s):
    """With the silence that follows a tap on Start and precedes one on Stop."""
    return np.concatenate([_pause(samples, before_s), samples, _pause(samples, after_s)])


def without_pauses(samples):
    spoken = np.convolve(all_speech(samples), np.ones(9), "same") > 0
    return samples[: len(spoken) * FRAME].reshape(-1, FRAME)[spoken].ravel()


def in_a_room(samples, cut_off_hz=8_000):
    """At the same level, with 0.4 s of reverberation 3 dB under the direct sound."""
    seconds = np.arange(round(0.4 * RATE)) / RATE
    echoes = np.random.default_rng(0).normal(size=len(seconds)) * 1e-3 ** (seconds / 0.4)
    echoes *= 0.7 / np.linalg.norm(echoes)
    echoes[0] = 1
    size = 1 << (len(samples) + len(echoes)).bit_length()
    response = np.fft.rfft(echoes, size) / np.hypot(1, np.fft.rfftfreq(size, 1 / RATE) / cut_off_hz)
    heard = np.fft.irfft(np.fft.rfft(samples, size) * response)[: len(samples)]
    return to_samples(heard * rms(samples) / rms(heard))


def _softer(samples, where, soft=None):
    """10 dB down where `where(share of the clip, seconds)` holds, with 0.2 s fades."""
    steps = np.arange(0, len(samples), FRAME)
    faded = np.convolve(where(steps / len(samples), steps / RATE), np.ones(21) / 21, "same")
    share = np.interp(np.arange(len(samples)), steps, faded)
    return to_samples(samples * (1 - share) + (samples if soft is None else soft) * share * 0.316)


def turning_away(samples):
    """The middle third is 10 dB down, duller and more reverberant."""
    return _softer(samples, lambda at, _: abs(at - 0.5) < 1 / 6, in_a_room(samples, 2_500))


def moving_away(samples):
    return _softer(samples, lambda at, _: at > 0.5)


def with_soft_words(samples):
    return _softer(samples, lambda _, seconds: seconds % 4 > 2.8)


def drifting(samples):
    return to_samples(samples * np.logspace(0, -15 / 20, len(samples)))


def interrupted(samples, other):
    """In the middle, 1.5 s of someone who is 10 dB louder."""
    words = without_pauses(other)[: 3 * RATE // 2]
    level = speech_level(samples) * 0.316
    return to_samples(
        np.insert(samples * 0.316, len(samples) // 2, words * 3.16 * level / rms(words))
    )


def whispered(samples):
    """Noise through each moment's spectral envelope, with the bass that voicing gives removed."""
    size, hop = 512, 128
    taper, padded = np.hanning(size), np.pad(samples, size)
    windows = np.lib.stride_tricks.sliding_window_view(padded, size)[::hop] * taper
    cepstra = np.fft.irfft(np.log(np.abs(np.fft.rfft(windows)) + 1))
    cepstra[:, 28:-27] = 0  # the pitch
    envelopes = (
        np.exp(np.fft.rfft(cepstra).real) * np.minimum(np.arange(size // 2 + 1) / 20, 1) ** 2
    )
    noise = np.random.default_rng(0).normal(size=len(padded))
    noise = np.lib.stride_tricks.sliding_window_view(noise, size)[::hop] * taper
    whisper = np.zeros(len(padded))
    for number, part in enumerate(np.fft.irfft(np.fft.rfft(noise) * envelopes) * taper):
        whisper[number * hop : number * hop + size] += part
    return to_samples(whisper[size:-size] * 0.3 * rms(samples) / rms(whisper))


OWN_VOICE = {
    "turning away for the middle third": turning_away,
    "10 dB softer from half way": moving_away,
    "drifting down by 15 dB": drifting,
    "1.2 s in every 4 s 10 dB softer": with_soft_words,
}
