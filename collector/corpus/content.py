"""What a release keeps of a recording. Nothing else about it can reach an export."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any, NotRequired, TypedDict

from django.db.models import QuerySet

from collector.checks.deep.models import Turn
from collector.corpus.origins import Origin, origins_of
from collector.corpus.texts import IMPORTED, VERIFIED, texts_of
from collector.recordings.models import Flag, Recording, Segment


class Content(TypedDict):
    audio: str  # Its name in storage, which is never exported.
    text: str
    text_state: str
    text_model: str
    pieces: list[list[Any]]
    segments: list[list[float]]
    speech: list[list[float]]
    turns: list[list[Any]]
    silenced: list[list[float]]  # Marked as personal information.
    flags: list[str]
    quality: float | None
    stimulus: str
    question: str
    origin: NotRequired[Origin]  # Only for an import.
    unowned: NotRequired[bool]


def contents_of(pks: Collection[int]) -> dict[int, Content]:
    texts = texts_of(pks)
    segments = _grouped(Segment.objects.filter(recording__in=pks), "start_s", "end_s")
    turns = _grouped(Turn.objects.filter(recording__in=pks), "start_s", "end_s", "label")
    flags = _grouped(Flag.objects.filter(recording__in=pks), "name")
    rows = Recording.objects.filter(pk__in=pks).values_list(
        "pk",
        "uuid",
        "measurement__figures",
        "estimate__quality",
        "stimulus",
        "stimulus__name",
        "stimulus__text",
    )
    contents = {
        pk: Content(
            audio=Recording(uuid=uuid).working_name,
            text=texts[pk].text,
            text_state=texts[pk].state,
            text_model=_without_folder(texts[pk].model),
            pieces=texts[pk].pieces,
            segments=segments[pk],
            speech=(figures or {}).get("speech", []),
            turns=turns[pk] if texts[pk].turns is None else texts[pk].turns or [],
            silenced=texts[pk].personal,
            flags=[name for (name,) in flags[pk]],
            quality=quality,
            # A Flickr30k picture's id is its file's stem.
            stimulus=f"question-{stimulus}" if question else PurePosixPath(picture or "").stem,
            question=question or "",
        )
        for pk, uuid, figures, quality, stimulus, picture, question in rows
    }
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


def _number_labels(content: Content) -> None:
    """Labels that came with a collection can be its speakers' ids or names."""
    numbers: dict[str, str] = {}

    def number(label: object) -> str:
        return numbers.setdefault(str(label), str(len(numbers)))

    content["turns"] = [[start, end, number(label)] for start, end, label in content["turns"]]
    content["pieces"] = [[*piece[:3], *map(number, piece[3:])] for piece in content["pieces"]]


def _grouped(rows: QuerySet[Any], *fields: str) -> dict[int, list[list[Any]]]:
    grouped = defaultdict(list)
    for recording, *values in sorted(rows.order_by().values_list("recording", *fields)):
        grouped[recording].append(values)
    return grouped


def _without_folder(model: str) -> str:
    """A model on the server's disk is named by a path, which can hold somebody's name."""
    return PurePosixPath(model).name if model.startswith(("/", "~", ".")) else model
