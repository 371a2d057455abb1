"""Turns a recording's draft and turns into the document that a person begins from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NotRequired, TypedDict

from collector.checks.models import Draft
from collector.recordings.models import Recording
from collector.transcripts import documents, gold_clips, parts
from collector.transcripts.documents import MAX_SPEAKERS, MAX_TEXT, Document, Segment
from collector.transcripts.gold_clips import Passage
from collector.transcripts.parts import Spans
from qc.speech import standard_spelling
from qc.speech.attribution import Turns

DOUBTFUL_BELOW = 0.6
# A piece's times can be this far out, so a shorter overlap with a turn does not split it.
SLACK_S = 1.0
SHORTEST_EMPTY_S = 0.3


class Baseline(TypedDict):
    """The draft that a transcript began from, as stored in `Transcript.baseline`."""

    model: str  # Empty if there was no draft.
    kind: NotRequired[str]  # A Draft.Kind, or "read". Without it, a machine's.
    turns_model: str
    turns: list[list[Any]]  # [start_s, end_s, place in the roster]
    document: Document
    # By a segment's id, the places of its doubtful words. Places, so that no word is stored twice.
    doubtful: NotRequired[dict[str, list[int]]]
    # [model, spans] each time that it was widened, oldest first. `model` drafted what came last.
    earlier: NotRequired[list[list[Any]]]


class Word(NamedTuple):
    start_s: float
    end_s: float
    text: str
    confidence: float = 1
    standard: str | None = None  # Its share of its piece's standard text, if that has one.

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    @property
    def longest(self) -> int:
        """Its length in whichever spelling is the longer."""
        return max(len(self.text), len(self.standard or ""))


@dataclass(frozen=True)
class Row:
    start_s: float
    end_s: float
    speaker: int
    words: list[Word]


def baseline_of(recording: Recording, spans: Spans | None = None) -> Baseline:
    """Return the recording's newest draft in rows that follow its turns, inside any spans."""
    # One with no text, such as one that was thrown away, is as good as none.
    draft = Draft.objects.filter(recording=recording).exclude(text="").first()
    if recording.is_read and recording.stimulus:
        draft = Draft(kind="read", text=recording.stimulus.text, pieces=[])
    found_turns = list(recording.turns.values_list("start_s", "end_s", "label", "model"))
    roster: dict[str, int] = {}

    def place(label: object) -> int:
        return min(roster.setdefault(str(label), len(roster)), MAX_SPEAKERS - 1)

    turns = [[start, end, place(label)] for start, end, label, _model in found_turns]
    pieces, voices, rows = _pieces(recording, draft, found_turns), Turns(turns), []
    lines = standard_spelling.by_piece(
        draft.standard_text if draft else "", [it[2] for it in pieces]
    )
    for (start, end, text, *label), timed, line in zip(
        pieces, _timed_words(draft, pieces), lines or [""] * len(pieces), strict=True
    ):
        speaker = place(label[0]) if label else voices.main_voice(start, end) or 0
        words = timed or _spread([Word(start, end, it) for it in text.split()], [(start, end)])
        row = Row(start, end, speaker, _with_shares(words, line))
        rows += [row] if label else _by_turn(row, voices, is_timed=bool(timed))
    if spans:
        rows = [row for start, end in spans for row in _within(rows, start / 1000, end / 1000)]
        turns = [
            [max(start, first / 1000), min(end, last / 1000), speaker]
            for first, last in spans
            for start, end, speaker in voices.overlapping(first / 1000, last / 1000)
        ]
    rows = [short for row in rows for short in _short_enough(row)]
    segments, doubtful = _segments(rows, recording.duration_ms or 0, set(lines))
    speakers = [f"Speaker {n + 1}" for n in range(min(len(roster), MAX_SPEAKERS) or 1)]
    return Baseline(
        model=(draft.model or draft.kind) if draft else "",
        kind=draft.kind if draft else Draft.Kind.MACHINE.value,
        turns_model=found_turns[0][3] if found_turns else "",
        turns=turns,
        document=Document(speakers=speakers, segments=segments),
        doubtful=doubtful,
    )


def widened(
    document: Document, baseline: Baseline, recording: Recording, old: Spans, new: Spans | None
) -> tuple[Document, Baseline]:
    """Add the newest draft's rows, for what the new spans add, to a document and its baseline.

    The old spans keep the draft that they began from, so that their scores stay true.
    """
    added = parts.without(parts.or_whole(new, recording.duration_ms), old)
    if not added:
        return document, baseline
    fresh = baseline_of(recording, added)
    first_id = _next_id(baseline["document"])
    doubtful = {str(first_id + int(key)): places for key, places in fresh["doubtful"].items()}
    return _with_rows(document, fresh["document"]), fresh | {
        "turns": sorted(baseline["turns"] + fresh["turns"]),
        "document": _with_rows(baseline["document"], fresh["document"]),
        "doubtful": baseline.get("doubtful", {}) | doubtful,
        "earlier": [*baseline.get("earlier", []), [baseline["model"], old]],
    }


def drafter_of(clip: Passage, model: str, earlier: list[list[Any]] | None) -> str:
    """Return the model that drafted a clip, given those two fields of its baseline."""
    return next((first for first, spans in earlier or [] if gold_clips.is_in(clip, spans)), model)


def _next_id(document: Document) -> int:
    return max((each["id"] for each in document["segments"]), default=-1) + 1


def _with_rows(document: Document, drafted: Document) -> Document:
    first_id = _next_id(document)
    fresh = [
        each | {"id": first_id + each["id"]}
        for each in drafted["segments"]
        if each["text"] or each["end"] - each["start"] >= SHORTEST_EMPTY_S * 1000
    ]
    return Document(
        speakers=document["speakers"] + drafted["speakers"][len(document["speakers"]) :],
        segments=sorted(document["segments"] + fresh, key=documents.place_of),
    )


def _pieces(recording: Recording, draft: Draft | None, turns: list[Any]) -> list[Any]:
    """Return the draft's pieces, or else the turns, the segments or the whole recording."""
    whole = (0, (recording.duration_ms or 0) / 1000)
    if draft:
        return draft.pieces or [(*whole, draft.text)]
    if turns:
        return [(start, end, "", label) for start, end, label, _model in turns]
    return [(*cut, "") for cut in recording.segments.values_list("start_s", "end_s") or [whole]]


def _timed_words(draft: Draft | None, pieces: list[Any]) -> list[list[Word]]:
    """Return each piece's words as the recogniser timed them, or none if it did not."""
    words, runs = draft.words if draft else [], [piece[2].split() for piece in pieces]
    if len(words) != sum(map(len, runs)):
        return [[] for _run in runs]
    left = (Word(*word) for word in words)
    # The pieces' spelling, since some recognisers leave punctuation off their words.
    return [[next(left)._replace(text=text) for text in run] for run in runs]


def _with_shares(words: list[Word], standard_text: str) -> list[Word]:
    """Give each word its share of their standard text, so that the two are cut together."""
    if not standard_text:
        return words
    shares = standard_spelling.divided(standard_text, [word.text for word in words])
    return [word._replace(standard=share) for word, share in zip(words, shares, strict=True)]


def _spread(untimed: list[Word], stretches: list[tuple[float, float]]) -> list[Word]:
    """Guess when words were said, by sharing these stretches of time out among their letters."""
    length = len(" ".join(word.text for word in untimed))
    a_letter = sum(end - start for start, end in stretches) / (length + 1)
    words, letters, passed, place = [], 0, 0.0, 0
    for word in untimed:
        offset = (letters + (len(word.text) + 1) / 2) * a_letter
        letters += len(word.text) + 1
        for start, end in stretches[place:-1]:
            if offset - passed < end - start:
                break
            passed, place = passed + end - start, place + 1
        at = stretches[place][0] + offset - passed
        words.append(word._replace(start_s=at, end_s=at))
    return words


def _by_turn(row: Row, voices: Turns, is_timed: bool) -> list[Row]:
    """Split a row in which several voices speak into one for each turn.

    Where two speak at once the words go to whoever began first, and the other's row is empty.
    """
    turns: list[tuple[Row, bool]] = []
    for start, end, speaker in voices.overlapping(row.start_s, row.end_s):
        inside = Row(max(start, row.start_s), min(end, row.end_s), speaker, [])
        length = inside.end_s - inside.start_s
        is_mostly_here = length > (end - start) / 2
        if is_timed or is_mostly_here or length > SLACK_S:
            turns.append((inside, is_mostly_here))
    rows = [turn for turn, _is_mostly_here in turns]
    if len({turn.speaker for turn in rows}) < 2:
        return [row]
    words = row.words if is_timed else _spread(row.words, list(_spoken(rows)))
    for word in words:
        at = word.middle_s
        min(rows, key=lambda turn: max(turn.start_s - at, at - turn.end_s, 0)).words.append(word)
    kept = [turn for turn, is_mostly_here in turns if turn.words or is_mostly_here]
    if len({turn.speaker for turn in kept}) == 1:
        return [replace(row, speaker=kept[0].speaker)]
    return [
        replace(
            turn,
            start_s=min([turn.start_s, *(word.start_s for word in turn.words)]),
            end_s=max([turn.end_s, *(word.end_s for word in turn.words)]),
        )
        for turn in kept
    ]


def _spoken(turns: list[Row]) -> Iterator[tuple[float, float]]:
    """Yield the stretches in which anyone speaks, from turns in order of their starts."""
    until = turns[0].start_s
    for turn in turns:
        if turn.end_s > until:
            yield max(turn.start_s, until), turn.end_s
            until = turn.end_s


def _within(rows: list[Row], start_s: float, end_s: float) -> list[Row]:
    """Cut the rows to a span. With nothing in it, it gets one empty row."""
    found = []
    for row in rows:
        start, end = max(row.start_s, start_s), min(row.end_s, end_s)
        if end - start < 0.001:
            continue
        words = [word for word in row.words if start_s <= word.middle_s < end_s]
        if words or end - start >= SHORTEST_EMPTY_S:
            found.append(Row(start, end, row.speaker, words))
    return found or [Row(start_s, end_s, 0, [])]


def _short_enough(row: Row) -> list[Row]:
    """Halve a row until it leaves room to type in, as a long recording's untimed text must be."""
    if len(row.words) < 2 or sum(word.longest + 1 for word in row.words) <= MAX_TEXT / 2:
        return [row]
    half = len(row.words) // 2
    at = (row.words[half - 1].end_s + row.words[half].start_s) / 2
    first = replace(row, end_s=at, words=row.words[:half])
    return _short_enough(first) + _short_enough(replace(row, start_s=at, words=row.words[half:]))


def _segments(
    rows: list[Row], duration_ms: int, given: set[str]
) -> tuple[list[Segment], dict[str, list[int]]]:
    """Return the rows as segments that fit the recording, and the places of doubtful words.

    A standard text that is not one of those `given` was cut by a guess, so it is stale.
    """
    said: dict[tuple[int, int, int], list[Word]] = {}
    for row in rows:
        start = min(max(round(row.start_s * 1000), 0), duration_ms - 1)
        end = max(min(round(row.end_s * 1000), duration_ms), start + 1)
        said.setdefault((start, end, row.speaker), []).extend(row.words)
    segments, doubtful = [], {}
    for number, ((start, end, speaker), words) in enumerate(sorted(said.items())):
        segment = Segment(
            id=number,
            start=start,
            end=end,
            speaker=speaker,
            text=" ".join(word.text for word in words),
            reviewed=False,
            personal=False,
        )
        if any(word.standard for word in words):
            shares = (word.text if word.standard is None else word.standard for word in words)
            line = " ".join(filter(None, shares))
            is_guessed = line not in given and line != segment["text"]
            segment = documents.with_standard_text(segment, line, is_stale=is_guessed)
        segments.append(segment)
        if places := [at for at, word in enumerate(words) if word.confidence < DOUBTFUL_BELOW]:
            doubtful[str(number)] = places
    return segments, doubtful
