"""What a speaker model's cosines mean. Needs only numpy, unlike the models themselves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

GE2E = "ge2e"
LEAST_S = 1.0


@dataclass(frozen=True)
class Scale:
    """A similarity is a cosine times the `allowance` of each side: about 1 for the same voice."""

    noise_s: float  # with this little speech, an embedding is half voice and half chance
    same_turn: float  # turns at least this similar get one label
    second_voice: float  # a stretch less similar than this to the rest of its take is noted
    changed: float  # a take less similar than this to the speaker's others is noted
    same_file: float  # files this similar on average share a voice id
    strangers: float  # the usual similarity of a speaker's nearest strangers in a small campaign
    match_ratio: float  # a match is at most this share of the distance to the nearest strangers

    def allowance(self, seconds: ArrayLike) -> np.ndarray:
        """Undoes the fall in cosine that comes only from having heard little."""
        return np.sqrt(1 + self.noise_s / np.maximum(seconds, LEAST_S))


MEASURED = Scale(
    noise_s=0.5,
    same_turn=0.75,
    second_voice=0.79,
    changed=0.8,
    same_file=0.86,
    strangers=0.76,
    match_ratio=0.36,
)
# Not measured: for margin-trained models, whose strangers score near 0 and one voice over 0.6.
WESPEAKER_STYLE = Scale(
    noise_s=1.0,
    same_turn=0.45,
    second_voice=0.35,
    changed=0.4,
    same_file=0.5,
    strangers=0.25,
    match_ratio=0.45,
)


def scale_of(model: str) -> Scale:
    return MEASURED if model == GE2E else WESPEAKER_STYLE
