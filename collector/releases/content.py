"""Gathers what a release keeps of a recording, and checks it before an archive is final.

Of that, only what `corpus.allowlist` names reaches an export. An import's origin is never given as
a path on the server.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any, NotRequired, TypedDict
from urllib.parse import urlsplit

from django.db.models import QuerySet

from collector.checks.models import Turn
from collector.core.refusals import Refusal
from collector.corpus import allowlist
from collector.corpus.texts import IMPORTED, VERIFIED, text_in, texts_of
from collector.recordings.models import Flag, Recording, Segment
from collector.releases.models import Member
from collector.transcripts.gold_clips import Passage
from collector.transcripts.held_out import imported_readings

# Models round their times, so a span may end this much after the last sample.
ROUNDING_S = 0.05
MEASURES = ("snr_db", "caption_overlap", "frequent_overlap")


class Unfit(Refusal):
    """The refusal that stops a release whose rows or audio fail a check."""

    def __init__(self, cause: str) -> None:
        super().__init__("unfit", f"The release was stopped: {cause}")


class Origin(TypedDict):
    """What a release says of where imported audio came from."""

    source: str  # A video's own id, or Batao's for anything else.
    source_address: str
    domain: str
    captions: str
    video_channel: NotRequired[str]  # Older releases have none.


RECORDED_HERE = Origin(source="", source_address="", domain="", captions="", video_channel="")


class Content(TypedDict):
    """All that a release keeps of one recording, as stored in `Item.content`."""

    audio: str  # Its name in storage, which is never exported.
    text: str
    text_state: str
    text_model: str
    pieces: list[list[Any]]
    standard_texts: NotRequired[list[str]]  # As in `Text`. Older releases have none.
    segments: list[list[float]]
    speech: list[list[float]]
    turns: list[list[Any]]
    silenced: list[list[float]]  # Marked as personal information.
    flags: list[str]
    quality: float | None
    measures: NotRequired[dict[str, float]]  # Those of MEASURES that it has.
    stimulus: str
    question: str
    language: NotRequired[str]  # Older releases have none, as a recording's could not change.
    sentence: NotRequired[str]  # Its key, only for a reading of one of the campaign's sentences.
    origin: NotRequired[Origin]  # Only for an import.
    unowned: NotRequired[bool]
    # Only where a gold set's clips go out, and not the whole recording.
    parts: NotRequired[list[list[int]]]  # [start_ms, end_ms]
    whole_ms: NotRequired[int]


def contents_of(pks: Collection[int], parts: Mapping[int, list[Passage]]) -> dict[int, Content]:
    """Return what to keep of each recording. One in `parts` goes out only in those."""
    cut_up = parts.keys() & set(pks)
    texts = texts_of(pks) | {pk: text_in(parts[pk]) for pk in cut_up}
    segments = _by_recording(Segment.objects.filter(recording__in=pks), "start_s", "end_s")
    turns = _by_recording(Turn.objects.filter(recording__in=pks), "start_s", "end_s", "label")
    flags = _by_recording(Flag.objects.filter(recording__in=pks), "name")
    rows = Recording.objects.filter(pk__in=pks).values_list(
        "pk",
        "uuid",
        "measurement__figures",
        "estimate__quality",
        "stimulus",
        "stimulus__name",
        "stimulus__text",
        "language",
        "draft__caption_overlap",
        "draft__frequent_overlap",
    )
    contents = {
        pk: Content(
            audio=Recording(uuid=uuid).working_name,
            text=texts[pk].text,
            text_state=texts[pk].state,
            text_model=_without_folder(texts[pk].model),
            pieces=texts[pk].pieces,
            standard_texts=texts[pk].standard_texts,
            segments=segments[pk],
            speech=(figures or {}).get("speech", []),
            turns=turns[pk] if texts[pk].turns is None else texts[pk].turns or [],
            silenced=texts[pk].personal,
            flags=allowlist.flags(name for (name,) in flags[pk]),
            quality=quality,
            measures={
                name: round(float(value), 3)
                for name, value in zip(
                    MEASURES, [(figures or {}).get("snr_db"), *overlaps], strict=True
                )
                if value is not None
            },
            # A Flickr30k picture's id is its file's stem.
            stimulus=f"question-{stimulus}" if question else PurePosixPath(picture or "").stem,
            question=question or "",
            language=language,
        )
        for pk, uuid, figures, quality, stimulus, picture, question, language, *overlaps in rows
    }
    read = Recording.objects.filter(pk__in=contents, is_read=True)
    for pk, stimulus, key in read.values_list("pk", "stimulus", "stimulus__sentence_key"):
        contents[pk].update({"stimulus": f"sentence-{stimulus}", "question": "", "sentence": key})
    for pk, whole_ms in Recording.objects.filter(pk__in=cut_up).values_list("pk", "duration_ms"):
        contents[pk]["parts"] = [[clip.start_ms, clip.end_ms] for clip in parts[pk]]
        contents[pk]["whole_ms"] = whole_ms or 0
    for pk, key in imported_readings(Recording.objects.filter(pk__in=contents)):
        contents[pk]["sentence"] = key
    origins = origins_of(contents)
    imports = Recording.objects.filter(pk__in=origins)
    for pk, is_owned, has_turns in imports.values_list(
        "pk", "source__is_owned", "origin__has_turns"
    ):
        content = contents[pk]
        content["origin"], content["unowned"] = origins[pk], not is_owned
        if content["text_state"] == IMPORTED or (has_turns and content["text_state"] != VERIFIED):
            _number_labels(content)
    return contents


def in_standard_spelling(content: Content) -> Content | None:
    """Return the content with its standard text for its text, or None if it has none.

    A piece with no standard text of its own keeps its verbatim one.
    """
    if not any(standard := content.get("standard_texts", [])):
        return None
    pieces = [
        [start, end, text.strip() and (own or text), *label]
        for (start, end, text, *label), own in zip(content["pieces"], standard, strict=True)
    ]
    return content | {"pieces": pieces, "text": " ".join(it[2] for it in pieces if it[2])}


def fields_of(content: Content) -> dict[str, Any]:
    """Return the fields that a recording's clips may carry, whenever it was frozen."""
    flags = "|".join(allowlist.flags(content["flags"]))
    frozen = {**content, **RECORDED_HERE, **content.get("origin", {}), "flags": flags}
    frozen |= dict.fromkeys(MEASURES) | content.get("measures", {})
    # Nobody here knows how imported speech came about.
    frozen["style"] = (
        "read" if "sentence" in content else "" if "origin" in content else "spontaneous"
    )
    return allowlist.only(allowlist.RECORDING_FIELDS, frozen)


def origins_of(pks: Collection[int]) -> dict[int, Origin]:
    """Return the origin of each of these recordings that was imported."""
    rows = Recording.objects.filter(pk__in=pks, source__isnull=False).values_list(
        *("pk", "source", "source__media_id", "source__address", "source__channel"),
        *("origin__domain", "origin__captions", "origin__video_channel"),
    )
    return {
        pk: Origin(
            source=source_id(source, media_id, address),
            source_address=public_address(address),
            domain=domain or "",
            captions=captions or "",
            video_channel=own or (of_site if public_address(address) else ""),
        )
        for pk, source, media_id, address, of_site, domain, captions, own in rows
    }


def source_id(pk: int, media_id: str, address: str) -> str:
    """Return the id that a release gives a source.

    A local file's id can be its name, so a source's own id goes out only with a public address.
    """
    return " ".join(media_id.split()) if media_id and public_address(address) else f"source-{pk}"


def public_address(address: str) -> str:
    """Return a web address without its user and password, or "" for any other address."""
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https"):
        return ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def check_splits(members: Iterable[Member]) -> None:
    """Stop the release if one person is in two splits."""
    first_of: dict[int, Member] = {}
    for member in members:
        first = first_of.setdefault(member.person, member)
        if first.split != member.split:
            raise Unfit(
                f"{first.voice.pseudonym} in {first.split} and {member.voice.pseudonym} "
                f"in {member.split} are one person."
            )


def check_spans(name: str, content: Content, duration_s: float) -> None:
    """Stop the release if a segment, piece or turn is inverted, past the end or repeated."""
    kinds = {"segment": content["segments"], "piece": content["pieces"], "turn": content["turns"]}
    for kind, spans in kinds.items():
        seen = set()
        for start, end, *rest in spans:
            # Two people can speak over the very same span.
            key = (start, end, *(rest[1:] if kind == "piece" else rest))
            if not 0 <= start < end:
                fault = "is inverted"
            elif end > duration_s + ROUNDING_S:
                fault = f"is past the end, {duration_s:g} s"
            elif key in seen:
                fault = "is repeated"
            else:
                seen.add(key)
                continue
            raise Unfit(f"the {kind} from {start:g} to {end:g} s of {name} {fault}.")


def _number_labels(content: Content) -> None:
    """Replace speaker labels with numbers, as a collection's own can be ids or names."""
    numbers: dict[str, str] = {}

    def number(label: object) -> str:
        return numbers.setdefault(str(label), str(len(numbers)))

    content["turns"] = [[start, end, number(label)] for start, end, label in content["turns"]]
    content["pieces"] = [[*piece[:3], *map(number, piece[3:])] for piece in content["pieces"]]


def _by_recording(rows: QuerySet[Any], *fields: str) -> dict[int, list[list[Any]]]:
    grouped = defaultdict(list)
    for recording, *values in sorted(rows.order_by().values_list("recording", *fields)):
        grouped[recording].append(values)
    return grouped


def _without_folder(model: str) -> str:
    """Drop the folders from a local model's path, since they can hold somebody's name."""
    return PurePosixPath(model).name if model.startswith(("/", "~", ".")) else model
