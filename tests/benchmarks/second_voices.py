"""Takes with a three-second turn by someone else spliced in, and honest takes to compare."""

from dataclasses import dataclass

import numpy as np

from qc.audio.samples import FRAME, FRAMES_PER_S, RATE, Clip, to_samples
from qc.speech.voice_windows import speech_frames
from tests.benchmarks.voice_data import by_speaker, clip_of
from tests.qc.sounds import rms

TAKE_S, TURN_S = 16, 3


@dataclass(frozen=True, eq=False)
class Trial:
    clip: Clip
    fold: int
    kind: (
        str  # "clip" and "joined" are honest; the others name the guest's gender beside the host's
    )
    at_s: float | None = None


def trials(takes, seed=0):
    """Hosts and guests come from the same fold. Each host has a guest of each gender."""
    random = np.random.default_rng(seed)
    speakers = by_speaker(takes)
    hosts = [(own[0], _joined(own)) for own in speakers.values()]
    for host, clip in hosts:
        if len(speakers[host.speaker]) > 1:
            yield Trial(clip, host.fold, "joined")
        for alike in (True, False):
            guests = [
                their_clip
                for guest, their_clip in hosts
                if guest is not host
                and (guest.fold, guest.gender == host.gender) == (host.fold, alike)
                and their_clip.voiced_s >= TURN_S
            ]
            at = round(random.choice([end for _, end in clip.speech]) * RATE)
            turn = _turn(guests[random.integers(len(guests))])
            turn = to_samples(turn * (rms(_spoken(clip)) / rms(turn)))
            spliced = clip_of(np.concatenate([clip.samples[:at], turn, clip.samples[at:]]))
            yield Trial(spliced, host.fold, "same gender" if alike else "other gender", at / RATE)


def long_takes(takes):
    """All the clips of each speaker who has ten, end to end."""
    many = [own for own in by_speaker(takes).values() if len(own) >= 10]
    return [clip_of(np.concatenate([take.clip.samples for take in own])) for own in many]


def behind(takes, decibels=-10):
    """Long clips with another speaker's three seconds laid under their middle, more quietly."""
    hosts = [own[0].clip for own in by_speaker(takes).values() if own[0].clip.voiced_s >= 10]
    for clip, guest in zip(hosts, hosts[1:] + hosts[:1], strict=True):
        turn, mixed = _turn(guest), clip.samples.astype(float)
        gain, at = rms(_spoken(clip)) / rms(turn) * 10 ** (decibels / 20), len(mixed) // 2
        mixed[at : at + len(turn)] += turn * gain
        yield clip_of(to_samples(mixed))


def _joined(takes):
    return clip_of(np.concatenate([take.clip.samples for take in takes])[: TAKE_S * RATE])


def _voiced(clip):
    return speech_frames(clip.speech, len(clip.samples) // FRAME)


def _spoken(clip):
    return clip.samples[np.flatnonzero(_voiced(clip).repeat(FRAME))]


def _turn(clip):
    """The three seconds that hold the most speech."""
    start = np.convolve(_voiced(clip), np.ones(TURN_S * FRAMES_PER_S), "valid").argmax() * FRAME
    return clip.samples[start : start + TURN_S * RATE]
