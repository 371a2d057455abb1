"""Takes with someone else spliced in or laid behind, and honest takes to compare."""

from dataclasses import dataclass, replace

import numpy as np

from qc.audio.samples import FRAME, FRAMES_PER_S, RATE, Clip, to_samples
from qc.speech.voice_windows import speech_frames
from tests.benchmarks.voice_data import by_speaker, clip_of
from tests.qc.scenes import with_speech_behind
from tests.qc.sounds import rms

TAKE_S, TURN_S = 16, 3
PAUSE_S, PROGRAMME_S = 2, 8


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
            if not guests:  # Where gender is not labelled, nobody is of the other.
                continue
            at = round(random.choice([end for _, end in clip.speech]) * RATE)
            turn = _turn(guests[random.integers(len(guests))])
            turn = to_samples(turn * (rms(_spoken(clip)) / rms(turn)))
            spliced = clip_of(np.concatenate([clip.samples[:at], turn, clip.samples[at:]]))
            yield Trial(spliced, host.fold, "same gender" if alike else "other gender", at / RATE)


def long_takes(takes):
    """All the clips of each speaker who has ten, end to end."""
    many = [own for own in by_speaker(takes).values() if len(own) >= 10]
    return [clip_of(np.concatenate([take.clip.samples for take in own])) for own in many]


def behind(takes, others, decibels, seed=0):
    """Each take between two pauses, with someone else talking all through it, so much quieter."""
    random = np.random.default_rng(seed)
    programmes = [other for other in others if other.clip.voiced_s >= PROGRAMME_S]
    for take in takes:
        guests = [other.clip for other in programmes if other.speaker != take.speaker]
        padded = np.pad(take.clip.samples, PAUSE_S * RATE)
        guest = guests[random.integers(len(guests))]
        yield replace(take, clip=clip_of(with_speech_behind(padded, guest.samples, decibels)))


def talking_at_once(takes):
    """Pairs of long clips at one level, the second starting halfway through the first."""
    hosts = [own[0].clip for own in by_speaker(takes).values() if own[0].clip.voiced_s >= 10]
    for clip, guest in zip(hosts, hosts[1:] + hosts[:1], strict=True):
        wait = len(clip.samples) // 2
        late = np.pad(guest.samples, (wait, 0))
        padded = np.pad(clip.samples, (0, max(0, len(late) - len(clip.samples))))
        yield clip_of(with_speech_behind(padded, late, 0))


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
