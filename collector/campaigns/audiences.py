"""Limits stimuli to the speakers of a language, or to those who gave certain profile answers."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from itertools import product
from math import prod

from django.db.models import Q

from collector.campaigns import languages, questions
from collector.campaigns.choices import ANY, ChoiceFinder, folded
from collector.campaigns.models import Campaign, PoolEntry, Speaker
from collector.core.refusals import Refusal, refusing_bad_input
from qc.files import InputError
from stimuli.lists import Scope
from stimuli.models import Stimulus
from stimuli.report import Group

MOST_GROUPS = 2000  # In one row of a sheet.
_SEPARATOR = re.compile(r"[;,|\n]")


class Audiences:
    """All of a campaign's audiences, read once."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.groups: dict[int, list[Group]] = dict(campaign.audiences.values_list("pk", "groups"))
        self._ids: dict[str, int] = {}
        # By a group's keys, then by its answers.
        self._index: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = {}
        for pk, groups in self.groups.items():
            for group in groups:
                by_answers = self._index.setdefault(tuple(group), {})
                by_answers.setdefault(tuple(group.values()), []).append(pk)

    @property
    def keys(self) -> list[str]:
        """The keys that anything has been limited by."""
        return sorted({key for keys in self._index for key in keys})

    def of(self, speaker: Speaker) -> set[int]:
        """Return the ids of the audiences that a speaker belongs to."""
        profile = profile_of(speaker)
        return {
            pk
            for keys, by_answers in self._index.items()
            for pk in by_answers.get(tuple(profile.get(key, "") for key in keys), ())
        }

    def open_to(self, answers: Mapping[str, str]) -> Q:
        """Return a filter for the entries that somebody with these answers can be offered."""
        ids = [
            pk
            for pk, groups in self.groups.items()
            if any(all(it.get(key, to) == to for key, to in answers.items()) for it in groups)
        ]
        spoken = Q(language__in=["", answers["language"]]) if "language" in answers else Q()
        return spoken & (Q(audience=None) | Q(audience__in=ids))

    def in_words(self, entries: Iterable[PoolEntry], most: int = 3) -> list[str]:
        """Say whom each entry is for, in up to `most` groups, or nothing if it is for everyone."""
        names = dict(self.campaign.languages.values_list("code", "name"))
        labels = questions.answer_labels(self.campaign)
        labels |= {"language": names, "gender": {it.value: str(it.label) for it in Speaker.Gender}}

        def worded(entry: PoolEntry) -> str:
            groups = self.groups.get(entry.audience_id or 0, [])
            shown = [
                ", ".join(str(labels.get(key, {}).get(it, it)) for key, it in group.items())
                for group in groups[:most]
            ]
            more = f" and {len(groups) - most:,} more" if groups[most:] else ""
            language = names.get(entry.language, entry.language) if len(names) > 1 else ""
            return " · ".join(filter(None, [language, "; ".join(shown) + more]))

        return list(map(worded, entries))

    def id_for(self, groups: Iterable[Group]) -> int | None:
        """Return the id of the audience of these groups, or None for everyone. Hold the lock."""
        if not (wanted := tidied(groups)):
            return None
        self._ids = self._ids or {json.dumps(tidied(it)): pk for pk, it in self.groups.items()}
        if (key := json.dumps(wanted)) not in self._ids:
            self._ids[key] = self.campaign.audiences.create(groups=wanted).pk
            self.groups[self._ids[key]] = wanted
        return self._ids[key]


class Reach:
    """The part of a pool that is meant for one speaker."""

    def __init__(self, speaker: Speaker) -> None:
        self.speaker, self.languages = speaker, ["", speaker.language]

    @cached_property
    def audiences(self) -> set[int]:
        return Audiences(self.speaker.campaign).of(self.speaker)

    def __contains__(self, entry: PoolEntry) -> bool:
        is_for_them = entry.audience_id is None or entry.audience_id in self.audiences
        return is_for_them and entry.language in self.languages

    @property
    def filter(self) -> Q:
        return Q(Q(audience=None) | Q(audience__in=self.audiences), language__in=self.languages)


class CampaignScope(Scope):
    """A reader of limits as people write them. `language` and `limits` stand for blank cells."""

    has_audio = True

    def __init__(
        self, campaign: Campaign, language: str = "", limits: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(language)
        self.spoken = list(campaign.languages.all())
        genders = [{"value": value, "label": str(label)} for value, label in Speaker.Gender.choices]
        asked = [it for it in campaign.questions if it["key"] != "language"]
        self.finder = ChoiceFinder(
            [*asked, {"key": "gender", "label": "Gender", "choices": genders}]
        )
        self.columns = self.finder.columns()
        self.limits = {key: cell for key, cell in (limits or {}).items() if cell.strip()}
        self._codes: dict[str, list[str]] = {}
        self._groups: dict[tuple[tuple[str, str], ...], list[Group]] = {}
        self.finder.answers(dict.fromkeys(self.limits, ""))  # Refuses an unknown key.
        with refusing_bad_input("invalid"):
            self.picture_groups("", {})

    def languages(self, kind: str, cell: str) -> list[str]:
        if folded(cell := cell or self.language) not in ANY:
            if cell not in self._codes:
                find = partial(languages.find_among, self.spoken)
                self._codes[cell] = _each(cell, lambda word: find(word).code)
            return self._codes[cell]
        if kind != Stimulus.Kind.SENTENCE:
            return [""]
        if len(self.spoken) > 1:
            raise InputError(f"a sentence needs its language: {languages.listed(self.spoken)}")
        return [self.spoken[0].code]

    def groups(self, cells: dict[str, str]) -> list[Group]:
        cells = self.limits | cells
        if (row := tuple(cells.items())) not in self._groups:
            values: dict[str, list[str]] = {}
            for key in self.finder.questions:
                cell = cells.get(key, "")
                if folded(cell) not in ANY or self.finder.knows(key, cell):
                    known = {other: its[0] for other, its in values.items() if not its[1:]}
                    values[key] = _each(cell, partial(self.finder.value, key, known=known))
            if prod(map(len, values.values())) > MOST_GROUPS:
                raise InputError(f"the limits make more than {MOST_GROUPS:,} groups")
            crossed = product(*values.values())
            self._groups[row] = [dict(zip(values, each, strict=True)) for each in crossed]
        return self._groups[row]


def profile_of(speaker: Speaker) -> dict[str, str]:
    """Return all that a stimulus can be limited by."""
    return speaker.answers | {"gender": speaker.gender, "language": speaker.language}


def tidied(groups: Iterable[Group]) -> list[Group]:
    """Return groups once each and in order, or none if one of them is everyone."""
    pairs = sorted({tuple(sorted(group.items())) for group in groups})
    return [dict(each) for each in pairs] if all(pairs) else []


def _each(cell: str, find: Callable[[str], str]) -> list[str]:
    """Return what a cell names: one thing, which may have a comma in it, or else several."""
    try:
        return [find(cell.strip())]
    except Refusal as refusal:
        parts = [part for part in _SEPARATOR.split(cell) if part.strip()]
        if parts in ([], [cell]):
            raise InputError(str(refusal)) from refusal
    if ";" in cell:
        parts = [part for part in cell.split(";") if part.strip()]
    return list(dict.fromkeys(found for part in parts for found in _each(part, find)))
