"""One clip of a recording, as every layout sees it."""

from dataclasses import dataclass
from typing import Any

from collector.corpus import origins, profiles
from collector.corpus.audio import RATE, Audio
from collector.corpus.content import Content
from collector.corpus.timeline import Timeline


@dataclass(frozen=True)
class Clip:
    id: str  # Starts with the speaker's, as Kaldi wants.
    recording: str
    speaker: str
    split: str
    profile: profiles.Profile
    first: int
    last: int
    text: str
    text_state: str
    content: Content
    timelines: dict[str, Timeline]  # The recording's segments, pieces and turns.
    label: str  # Its one speaker's label in the recording, if it is a chunk.
    has_speaker: bool  # If not, `speaker` stands for a source, where anyone may speak.
    sound: Audio | None  # Open until the next recording's first clip.

    @property
    def audio(self) -> Audio:
        assert self.sound, "A layout asked for audio that this archive leaves out."
        return self.sound

    @property
    def frames(self) -> int:
        return self.last - self.first

    @property
    def duration_s(self) -> float:
        return self.frames / RATE

    def within(self, kind: str) -> list[list[Any]]:
        """What the clip holds of the recording's spans of this kind, in the clip's time."""
        offset = self.first / RATE
        moved = (
            [round(max(a - offset, 0), 3), min(round(b - offset, 3), self.duration_s), *rest]
            for a, b, *rest in self.timelines[kind].touching(offset, self.last / RATE)
        )
        return [span for span in moved if span[1] - span[0] >= 0.001]

    def row(self) -> dict[str, Any]:
        """Flat, with no nulls, so that a loader finds the same types in every split."""
        own = {
            "id": self.id,
            "recording": self.recording,
            "speaker": self.speaker,
            "split": self.split,
            "recording_start_s": self.first / RATE,
            "duration_s": self.duration_s,
            "text": self.text,
            "text_state": self.text_state,
            "stimulus": self.content["stimulus"],
            "question": self.content["question"],
            "flags": "|".join(self.content["flags"]),
            "turn_label": self.label,
            **self.content.get("origin", origins.RECORDED_HERE),
        }
        # Prefixed, since a coordinator's question could be called anything.
        return own | {f"speaker_{key}": value for key, value in self.profile.items()}
