"""The one place that says what a recording's text is, and how far it can be trusted."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from collector.checks.deep.models import Draft

NONE, MACHINE_DRAFT = "none", "machine draft"
IN_STATE = {NONE: Q(draft=None), MACHINE_DRAFT: Q(draft__isnull=False)}


@dataclass(frozen=True)
class Text:
    state: str = NONE
    text: str = ""
    pieces: list[list[Any]] = field(default_factory=list)  # [start_s, end_s, text]
    model: str = ""


def texts_of(recording_pks: Collection[int]) -> dict[int, Text]:
    drafts = Draft.objects.filter(recording__in=recording_pks)
    return dict.fromkeys(recording_pks, Text()) | {
        pk: Text(MACHINE_DRAFT, text, pieces, model)
        for pk, text, pieces, model in drafts.values_list("pk", "text", "pieces", "model")
    }
