"""Reads a frozen release for a layout, as checked clips, one recording in memory at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from collector.corpus import allowlist, texts
from collector.recordings.models import Recording, public_id
from collector.releases import clips, profiles, sentence_splits
from collector.releases.audio import Audio, open_original, open_working
from collector.releases.clips import Clip, Timeline
from collector.releases.content import (
    Content,
    Unfit,
    check_spans,
    check_splits,
    fields_of,
    in_standard_spelling,
)
from collector.releases.models import Archive, Member
from collector.releases.packing import Tables
from collector.releases.recalls import merged
from qc.audio.wav import RATE

PAGE = 200
WITHOUT_AUDIO = "without_audio.jsonl"


class Snapshot:
    """The clips of one archive, and running counts of them for its datasheet."""

    def __init__(self, archive: Archive, progress: Callable[[int], None], root: str = "") -> None:
        self.release = release = archive.release
        self._archive, self._progress, self._done = archive, progress, 0
        self.root = root  # Goes before each path in a manifest.
        self.front_matter = ""  # Goes before the datasheet in README.md.
        self.language_names = dict(release.campaign.languages.values_list("code", "name"))
        self.languages: Counter[str] = Counter()  # Recordings, by code.
        present = release.members.filter(voice__in=release.items.values("voice"))
        self.members = sorted(present.select_related("voice"), key=lambda m: m.voice.pseudonym)
        check_splits(self.members)
        # Counted now, since a withdrawal can make a group too small.
        self.profiles = profiles.generalised(
            {member.pk: member.profile for member in self.members},
            profiles.released_keys(release.campaign),
        )
        self._held_out = sentence_splits.held_out_keys(release.campaign)
        if release.is_draft:  # It gave no sentence a side.
            read = sentence_splits.readings_in(release, {m.voice_id: m.split for m in self.members})
            sides = sentence_splits.new_sides(release.campaign, read)
            self._held_out |= {key for key, is_held_out in sides.items() if is_held_out}
        self.with_standard_text = 0  # Clips.
        self.clips_in: Counter[str] = Counter()
        self.speakers_in_extra: set[str] = set()
        self.seconds_in: dict[str, float] = defaultdict(float)
        self.texts: Counter[tuple[str, str]] = Counter()
        self.recordings: Counter[tuple[str, bool]] = Counter()  # By owner, and if audio went out.
        self.undivided = 0  # Recordings with no known speaker and no turns.

    @cached_property
    def has_standard_text(self) -> bool:
        """Whether any recording has one, for a layout that must know before its first row."""
        return self.release.items.filter(content__standard_texts__0__isnull=False).exists()

    def clips(self, tables: Tables) -> Iterator[Clip]:
        """Yield the clips that have audio.

        The rest are listed in WITHOUT_AUDIO, so that no manifest names a missing file.
        """
        for clip in self.every_clip():
            if clip.sound:
                yield clip
            else:
                tables.json_line(WITHOUT_AUDIO, clip.row())

    def every_clip(self, with_audio: bool = True) -> Iterator[Clip]:
        """Yield all clips, with audio or not, in the order of their ids."""
        for member in self.members:
            items = self.release.items.filter(voice=member.voice_id).order_by("recording_id")
            rows = items.values_list("recording", "recording__language", "duration_ms", "content")
            after = 0
            while page := list(rows.filter(recording__gt=after)[:PAGE]):
                for after, language, duration_ms, frozen in page:
                    whole_ms = frozen.get("whole_ms", duration_ms)
                    spoken = self.release.language or frozen.get("language", language)
                    yield from self._clips(member, after, spoken, whole_ms, frozen, with_audio)
                    self._done += 1
                    self._progress(self._done)
                if len(page) < PAGE:
                    break

    def _clips(
        self,
        member: Member,
        pk: int,
        language: str,
        length_ms: int,
        content: Content,
        with_audio: bool,
    ) -> Iterator[Clip]:
        """Check one recording, cut it, and count and yield its clips."""
        speaker, has_speaker = member.voice.pseudonym, bool(member.voice.speaker_id)
        name, is_unowned, whose = public_id(pk), content.get("unowned", False), self._archive.audio
        with_audio &= whose == "all" or (whose == "owned" and not is_unowned)
        self.recordings["unowned" if is_unowned else "owned", with_audio] += 1
        self.languages[language] += 1
        self.undivided += not (has_speaker or content["turns"])
        with self._open_audio(pk, length_ms, content) if with_audio else nullcontext() as sound:
            frames, rate = (sound.frames, sound.rate) if sound else (length_ms * RATE // 1000, RATE)
            check_spans(name, content, frames / rate)
            standard = in_standard_spelling(content)
            timelines = _timelines(content, standard, speaker if has_speaker else "")
            fields = fields_of(content)
            if not sound:
                whole = {
                    "recording_duration_s": length_ms / 1000,
                    "silenced": merged(content["silenced"]),
                }
                fields |= allowlist.only(allowlist.REBUILD_FIELDS, whole)
            split = sentence_splits.split_of(member.split, content.get("sentence"), self._held_out)
            if split == sentence_splits.EXTRA:
                self.speakers_in_extra.add(speaker)
            cuts = clips.cuts_of(self._archive.form, content, frames / rate)
            standard_cuts = standard and clips.cuts_of(self._archive.form, standard, frames / rate)
            digits = max(4, len(str(len(cuts))))  # So that ids sort.
            for number, (start, end, text, *label) in enumerate(cuts):
                if label == [""] and not has_speaker:
                    continue  # Nobody knows that this chunk has one speaker.
                # So that a system's output for a part says where in the recording it belongs.
                times = f"-{round(start * 1000)}-{round(end * 1000)}" if "parts" in content else ""
                clip = Clip(
                    id=f"{speaker}-{name}-{number:0{digits}d}{times}",
                    recording=name,
                    speaker=speaker,
                    split=split,
                    language=language,
                    profile=self.profiles[member.pk],
                    first=round(start * rate),
                    last=min(round(end * rate), frames),
                    rate=rate,
                    text=text or "",
                    standard_text=(standard_cuts[number][2] or "") if standard_cuts else "",
                    text_state=texts.NONE if text is None else content["text_state"],
                    fields=fields,
                    timelines=timelines,
                    label=label[0] if label else "",
                    has_speaker=has_speaker,
                    sound=sound,
                )
                if clip.frames <= 0:
                    raise Unfit(f"the clip at {start:g} s of {name} holds no audio.")
                self.clips_in[clip.split] += 1
                self.with_standard_text += bool(clip.standard_text)
                self.seconds_in[clip.split] += clip.duration_s
                self.texts[clip.text_state, "" if text is None else content["text_model"]] += 1
                yield clip

    def _open_audio(
        self, pk: int, length_ms: int, content: Content
    ) -> AbstractContextManager[Audio]:
        if self._archive.rate == Archive.Rate.WORKING:
            return open_working(content["audio"], public_id(pk), length_ms, content["silenced"])
        if not (recording := Recording.objects.only("uuid", "sha256").filter(pk=pk).first()):
            raise Unfit(f"{public_id(pk)} was erased meanwhile.")
        return open_original(
            recording,
            length_ms,
            content["silenced"],
            lambda: self._progress(self._done),
            only_16_bits=self._archive.layout == "kaldi",  # It reads no others.
        )


def _timelines(content: Content, standard: Content | None, speaker: str) -> dict[str, Timeline]:
    # Where no turns were found, all the speech is a known speaker's.
    undivided = [[start, end, speaker] for start, end in content["speech"] if speaker]
    return {
        "segments": Timeline(content["segments"]),
        "pieces": Timeline(content["pieces"]),
        "standard_pieces": Timeline(standard["pieces"] if standard else []),
        "turns": Timeline(content["turns"] or undivided),
    }
