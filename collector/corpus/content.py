"""What a release keeps of a recording. Nothing else about it can reach an export."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any, TypedDict

from django.db.models import QuerySet

from collector.checks.deep.models import Turn
from collector.corpus.texts import texts_of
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
    return {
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


def _grouped(rows: QuerySet[Any], *fields: str) -> dict[int, list[list[Any]]]:
    grouped = defaultdict(list)
    for recording, *values in sorted(rows.order_by().values_list("recording", *fields)):
        grouped[recording].append(values)
    return grouped


def _without_folder(model: str) -> str:
    """A model on the server's disk is named by a path, which can hold somebody's name."""
    return PurePosixPath(model).name if model.startswith(("/", "~", ".")) else model
