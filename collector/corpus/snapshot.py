"""A frozen release as layouts read it: verified clips, one recording in memory at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from collector.corpus import audio, profiles, texts, verifying
from collector.corpus.audio import RATE, Audio
from collector.corpus.content import Content
from collector.corpus.forms import FORMS
from collector.corpus.models import Member, Release
from collector.recordings.models import public_id

PAGE = 200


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
    audio: Audio  # Open until the next recording's first clip.

    @property
    def frames(self) -> int:
        return self.last - self.first

    @property
    def duration_s(self) -> float:
        return self.frames / RATE

    def within(self, spans: list[list[Any]]) -> list[list[Any]]:
        """The parts of these spans of the recording that are in the clip, in the clip's time."""
        offset = self.first / RATE
        moved = (
            [round(max(a - offset, 0), 3), min(round(b - offset, 3), self.duration_s), *rest]
            for a, b, *rest in spans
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
        }
        # Prefixed, since a coordinator's question could be called anything.
        return own | {f"speaker_{key}": value for key, value in self.profile.items()}


class Snapshot:
    def __init__(
        self, release: Release, form: str, progress: Callable[[int], None], root: str = ""
    ) -> None:
        self.release, self.form, self._progress = release, form, progress
        self.root = root  # Goes before each path in a manifest.
        self.language = release.campaign.language
        present = release.members.filter(voice__in=release.items.values("voice"))
        self.members = sorted(present.select_related("voice"), key=lambda m: m.voice.pseudonym)
        verifying.check_splits(self.members)
        # Counted now, since a withdrawal can make a group too small.
        self.profiles = profiles.generalised(
            {member.pk: member.profile for member in self.members}, profiles.keys(release.campaign)
        )
        self.clips_in: Counter[str] = Counter()
        self.frames_in: Counter[str] = Counter()
        self.texts: Counter[tuple[str, str]] = Counter()

    def clips(self) -> Iterator[Clip]:
        """In the order of their ids."""
        done = 0
        for member in self.members:
            items = self.release.items.filter(voice=member.voice_id).order_by("recording_id")
            rows, after = items.values_list("recording", "duration_ms", "content"), 0
            while page := list(rows.filter(recording__gt=after)[:PAGE]):
                for after, duration_ms, content in page:
                    yield from self._clips(member, public_id(after), duration_ms, content)
                    self._progress(done := done + 1)
                if len(page) < PAGE:
                    break

    def _clips(self, member: Member, name: str, length_ms: int, content: Content) -> Iterator[Clip]:
        speaker = member.voice.pseudonym
        with audio.opened(content["audio"], name, length_ms, content["silenced"]) as sound:
            verifying.check_spans(name, content, sound.frames / RATE)
            cut, _label = FORMS[self.form]
            for number, (start, end, text) in enumerate(cut(content, sound.frames / RATE)):
                clip = Clip(
                    id=f"{speaker}-{name}-{number:04d}",
                    recording=name,
                    speaker=speaker,
                    split=member.split,
                    profile=self.profiles[member.pk],
                    first=round(start * RATE),
                    last=min(round(end * RATE), sound.frames),
                    text=text or "",
                    text_state=texts.NONE if text is None else content["text_state"],
                    content=content,
                    audio=sound,
                )
                if clip.frames <= 0:
                    raise verifying.Unfit(f"the clip at {start:g} s of {name} holds no audio.")
                self.clips_in[clip.split] += 1
                self.frames_in[clip.split] += clip.frames
                self.texts[clip.text_state, "" if text is None else content["text_model"]] += 1
                yield clip
