"""Validates and reads the document that a person edits: speakers, and timed segments.

Times in a document are whole milliseconds.
"""

from typing import Any, NotRequired, TypedDict, cast

from collector.core.refusals import Refusal
from collector.transcripts.parts import Spans
from qc.files.text import UNPRINTABLE

MAX_SEGMENTS, MAX_SPEAKERS, MAX_TEXT, MAX_NAME = 20_000, 200, 20_000, 60
PERSONAL = "[personal]"


class Segment(TypedDict):
    id: int
    start: int
    end: int
    speaker: int  # A place in the roster.
    text: str
    reviewed: bool
    personal: bool
    # The same words in standard spelling. Stored only where there are some.
    standard_text: NotRequired[str]
    # The text has changed since those were written, and nobody has checked them. Only if true.
    standard_stale: NotRequired[bool]


_OPTIONAL = {"standard_text": str, "standard_stale": bool}
_REQUIRED = {name: kind for name, kind in Segment.__annotations__.items() if name not in _OPTIONAL}


class Document(TypedDict):
    speakers: list[str]  # For the editor alone. Releases use the places.
    segments: list[Segment]


def validated(sent: Any, duration_ms: int, spans: Spans | None = None) -> Document:
    """Return a client's document, cleaned and in order of time, or refuse it.

    Segments may overlap, as people do. With spans, each lies inside one of them.
    """
    if not isinstance(sent, dict) or not all(
        isinstance(sent.get(part), list) for part in Document.__annotations__
    ):
        raise _invalid("A document has two lists: speakers and segments.")
    speakers, segments = sent["speakers"], sent["segments"]
    if not 0 < len(speakers) <= MAX_SPEAKERS or len(segments) > MAX_SEGMENTS:
        limits = f"1 to {MAX_SPEAKERS} speakers, and at most {MAX_SEGMENTS:,} segments"
        raise _invalid(f"A document has {limits}.")
    if not all(isinstance(name, str) and len(name) <= MAX_NAME for name in speakers):
        raise _invalid(f"A speaker's name is text of at most {MAX_NAME} characters.")
    seen: set[object] = set()
    for number, segment in enumerate(segments, 1):
        if fault := _fault(segment, duration_ms, len(speakers), seen):
            raise _invalid(f"Segment {number} {fault}.")
        if spans and not any(a <= segment["start"] and segment["end"] <= b for a, b in spans):
            raise _invalid(f"Segment {number} runs outside the parts that are to be transcribed.")
    clean = map(_cleaned, segments)
    return Document(speakers=list(map(_printable, speakers)), segments=sorted(clean, key=place_of))


def pieces(document: Document) -> list[list[Any]]:
    """Return [start_s, end_s, text, label] rows, as the rest of Batao reads text.

    The words of a personal segment are replaced with PERSONAL.
    """
    return [
        [
            each["start"] / 1000,
            each["end"] / 1000,
            PERSONAL if each["personal"] else " ".join(each["text"].split()),
            str(each["speaker"]),
        ]
        for each in document["segments"]
    ]


def standard_texts(document: Document) -> list[str]:
    """Return each piece in standard spelling, or "". Return [] if none of them is."""
    found = ["" if it["personal"] else standard_text_of(it) for it in document["segments"]]
    return found if any(found) else []


def standard_text_of(segment: Segment) -> str:
    return " ".join(segment.get("standard_text", "").split())


def with_standard_text(segment: Segment, text: str, *, is_stale: bool = False) -> Segment:
    """Return the segment with this standard text, or with none if it is blank."""
    changed = segment.copy()
    changed.pop("standard_text", None)
    changed.pop("standard_stale", None)
    if text.strip():
        changed["standard_text"] = text
        if is_stale:
            changed["standard_stale"] = True
    return changed


def turns(document: Document) -> list[list[Any]]:
    return [[start, end, label] for start, end, _text, label in pieces(document)]


def text_of(document: Document) -> str:
    return " ".join(text for _start, _end, text, _label in pieces(document) if text)


def personal_spans(document: Document) -> list[list[float]]:
    """Return [start_s, end_s] for each segment that is marked as personal."""
    marked = (each for each in document["segments"] if each["personal"])
    return [[each["start"] / 1000, each["end"] / 1000] for each in marked]


def has_words(document: Document, start_ms: int, end_ms: int) -> bool:
    """Return whether a segment that starts in this span has a word, a tag or a personal mark."""
    return any(
        each["personal"] or any(map(str.isalnum, each["text"]))
        for each in document["segments"]
        if start_ms <= each["start"] < end_ms
    )


def _fault(segment: Any, duration_ms: int, speakers: int, seen: set[object]) -> str:
    """Return what is wrong with a segment, or "". A sound one is added to `seen`."""
    given = {k: type(v) for k, v in segment.items()} if isinstance(segment, dict) else {}
    if _OPTIONAL | given != _OPTIONAL | _REQUIRED:
        return f"must have {_listed(_REQUIRED)}, and may have {_listed(_OPTIONAL)}"
    if segment["start"] >= segment["end"]:
        return "must end after it starts"
    if segment["start"] < 0 or segment["end"] > duration_ms:
        return f"is outside the recording, which lasts {duration_ms:,} ms"
    if not 0 <= segment["speaker"] < speakers:
        return "names a speaker who is not in the roster"
    if max(len(segment["text"]), len(segment.get("standard_text", ""))) > MAX_TEXT:
        return f"has more than {MAX_TEXT:,} characters"
    if not 0 <= segment["id"] < 2**53:
        return "needs an id from 0 to 2^53"
    place = place_of(cast(Segment, segment))
    if segment["id"] in seen or place in seen:
        return "repeats another"
    seen.update((segment["id"], place))
    return ""


def place_of(segment: Segment) -> tuple[int, int, int]:
    return segment["start"], segment["end"], segment["speaker"]


def _listed(fields: dict[str, type]) -> str:
    return ", ".join(f"{name} ({kind.__name__})" for name, kind in fields.items())


def _cleaned(segment: Segment) -> Segment:
    return with_standard_text(
        segment | {"text": _printable(segment["text"])},
        _printable(segment.get("standard_text", "")),
        is_stale=segment.get("standard_stale", False),
    )


def _printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


def _invalid(message: str) -> Refusal:
    return Refusal("invalid_document", message)
