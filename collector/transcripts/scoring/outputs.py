"""Reads another system's file into each recording's text, and finds a clip's text in that.

Lines are matched by the ids that releases give, or by those that recordings were imported with.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.recordings.models import Origin, public_id
from collector.transcripts.gold_clips import Passage, by_recording
from collector.transcripts.masking import Mask
from collector.transcripts.scoring.models import Output
from qc.scoring.pairing import stem, without_suffix
from qc.scoring.texts import Line, Texts

# r000000012, or a clip of it: s1f2e3d4c5b6a-r000000012-0003, and then a gold clip's times.
_ID = re.compile(
    r"(?:.*[-/\\])?r(?P<pk>[0-9]{9,18})"
    r"(?:-(?P<number>[0-9]{4,9})(?:-(?P<start>[0-9]{1,9})-(?P<end>[0-9]{1,9}))?)?(?:\.\w+)?"
)
SLACK_MS = 1000  # A system's times can be this far out.


class Stretch(NamedTuple):
    """A system's words for a whole recording, or for a part of it."""

    start_ms: int
    end_ms: int  # 0 for the whole.
    text: str
    is_excerpt: bool = False  # The system did not hear the rest of the recording.


class Matched(NamedTuple):
    stretches: dict[int, list[Stretch]]  # By recording, in order of time.
    unknown: list[str]  # The ids that name no recording.
    with_gaps: set[int]  # The recordings that lack a numbered clip.
    ids: dict[int, str]  # The first id that named each recording.


def match(campaign: Campaign, file: Texts) -> Matched:
    """Give each line of a file to its recording. Refuse one that names none, or audio twice."""
    present, imported = set(campaign.recordings.values_list("pk", flat=True)), _by_key(campaign)
    placed: dict[int, list[tuple[int, Line, Stretch]]] = defaultdict(list)
    unknown = {}
    for line in file.lines:
        # Imported ids come first: those of another server's release look like this one's.
        if pk := imported(line.id):
            placed[pk].append((-1, line, _stretch(line, {})))
        elif (found := _ID.fullmatch(line.id)) and (pk := int(found["pk"])) in present:
            placed[pk].append((int(found["number"] or -1), line, _stretch(line, found.groupdict())))
        else:
            unknown[line.id] = True
    if not placed:
        raise Refusal(
            "no_match",
            f"No id in {file.name} is a recording here. Its first is {file.lines[0].id[:80]}. Use "
            "a release's ids, such as r000000012 or s1f2e3d4c5b6a-r000000012-0000, or those that "
            "the recordings were imported with. The Scores page has a list to download."
            + " The first word of each line was taken for its id."
            * file.ids_may_be_words,
        )
    numbers = {pk: {number for number, *_ in lines} - {-1} for pk, lines in placed.items()}
    return Matched(
        {pk: _in_order(file.name, lines) for pk, lines in placed.items()},
        list(unknown),
        {pk for pk, seen in numbers.items() if seen and max(seen) >= len(seen)},
        {pk: lines[0][1].id for pk, lines in placed.items()},
    )


def ids_of(clips: Iterable[Passage]) -> Iterator[tuple[str, Passage]]:
    """Give each clip an id by which `match` finds it again."""
    for pk, own in by_recording(clips).items():
        for number, clip in enumerate(own):
            part = f"-{number:04d}-{clip.start_ms}-{clip.end_ms}" if clip.end_ms else ""
            yield public_id(pk) + part, clip


def texts_for(
    clips: Iterable[Passage], stretches: Mapping[int, Sequence[Stretch]]
) -> dict[Passage, str]:
    """Return a system's words for each of these clips that it has any for."""
    found = ((clip, _text_for(clip, stretches.get(clip.recording, []))) for clip in clips)
    return {clip: text for clip, text in found if text is not None}


def masked(mask: Mask, rows: Sequence[Output]) -> list[Output]:
    """Take a recording's marked words out of its outputs, and return those that may stay, unsaved.

    One line is too short to align alone, so a system's timed lines are masked together.
    """
    timed: dict[int, list[Output]] = defaultdict(list)
    kept = [row for row in rows if row.end_ms]
    for row in sorted(rows, key=lambda it: it.start_ms):
        if row.end_ms:
            timed[row.system_id].append(row)
        elif (text := mask.text(row.text)) is not None:
            row.text = text
            kept.append(row)
    for lines in timed.values():
        pieces = mask.pieces([[it.start_ms / 1000, it.end_ms / 1000, it.text] for it in lines])
        for row, piece in zip(lines, pieces, strict=True):
            row.text = piece[2]
    return kept


def _text_for(clip: Passage, stretches: Sequence[Stretch]) -> str | None:
    """Return a system's words for a clip, or None if its lines cannot say what they are."""
    if not clip.end_ms:
        is_whole = stretches and not any(each.is_excerpt for each in stretches)
        return " ".join(each.text for each in stretches) if is_whole else None
    for start, end, *_ in stretches:
        inside = min(end, clip.end_ms) - max(start, clip.start_ms)
        if not end or SLACK_MS < inside < end - start - SLACK_MS:
            return None
    own = [each.text for each in stretches if clip.holds(each.start_ms, each.end_ms)]
    return " ".join(own) if own or any(not each.is_excerpt for each in stretches) else None


def _stretch(line: Line, named: dict[str, str]) -> Stretch:
    """Place a line in its recording, if its id or its columns say where it is."""
    offset_s, end_s = line.clip_start_s, line.end_s
    if is_excerpt := bool(named.get("end")):
        offset_s = int(named["start"]) / 1000
        end_s = end_s if line.start_s is not None else int(named["end"]) / 1000 - offset_s
    elif offset_s is None and not named.get("number") and line.start_s is not None:
        offset_s = 0
    if offset_s is None or not end_s:
        return Stretch(0, 0, line.text, is_excerpt)
    start_ms, end_ms = (round((offset_s + at) * 1000) for at in (line.start_s or 0, end_s))
    return Stretch(start_ms, max(end_ms, start_ms + 1), line.text, is_excerpt)


def _in_order(name: str, lines: list[tuple[int, Line, Stretch]]) -> list[Stretch]:
    """Return one recording's lines by time, or joined into one if any has no times."""
    lines.sort(key=lambda each: (each[0], each[1].start_s or 0))
    ids: dict[int, str] = {}
    for number, line, _ in lines:
        if ids.setdefault(number, line.id) != line.id or (number >= 0 and -1 in ids):
            raise Refusal(
                "invalid", f"{name}: {line.id[:80]} repeats audio that another line covers."
            )
    stretches = [stretch for *_, stretch in lines]
    if all(each.end_ms for each in stretches):
        return sorted(stretches, key=lambda each: each.start_ms)
    text = " ".join(each.text for each in stretches if each.text)
    return [Stretch(0, 0, text, any(each.is_excerpt for each in stretches))]


def _by_key(campaign: Campaign) -> Callable[[str], int]:
    """Return what finds the one imported recording that an id names, or gives 0."""
    forms: tuple[Callable[[str], str], ...] = (str, without_suffix, stem)

    @cache
    def keys() -> Iterable[tuple[str, int]]:
        return list(Origin.objects.filter(recording__campaign=campaign).values_list("key", "pk"))

    @cache
    def index(form: Callable[[str], str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for key, pk in keys():
            found[form(key)] = 0 if form(key) in found else pk
        return found

    return lambda key: next(filter(None, (index(form).get(form(key)) for form in forms)), 0)
