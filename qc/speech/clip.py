from collections.abc import Sequence
from dataclasses import dataclass

from qc.audio.samples import Samples


@dataclass(frozen=True, eq=False)
class Clip:
    """What the deep lane starts from: the working audio, and where the fast lane heard speech."""

    samples: Samples
    speech: Sequence[Sequence[float]]

    @property
    def voiced_s(self) -> float:
        return sum(end - start for start, end in self.speech)
