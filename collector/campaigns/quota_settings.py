"""Sets a campaign's quotas, from rows or from a sheet, and gives them back as rows.

A row has any of the profile questions' keys, `gender`, `age_band` and `language`, and either
`speakers` or `hours`. What it leaves blank can be anything.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log, languages, quotas
from collector.campaigns.choices import (
    ANY,
    MAX_ROWS,
    ChoiceFinder,
    folded,
    read_rows,
    refuse_problems,
)
from collector.campaigns.configuration import lock_and_reload
from collector.campaigns.models import OLDEST, Campaign, Quota, Speaker
from collector.campaigns.quotas import GENDER, LANGUAGE, Cell, Tally
from collector.core.refusals import Refusal
from collector.core.spreadsheets import plain_text
from qc.files.sheets import Column
from qc.files.text import one_line

MOST_WANTED, MOST_NAMED, BATCH = 10**6, 5, 500
OWN_COLUMNS = {
    "speakers": ("speaker", "most speakers", "number of speakers", "no of speakers"),
    "hours": ("hour", "hrs", "most hours"),
    "gender": ("sex",),
    "age_band": ("age", "age group", "age range"),
    "language": ("language code",),
}
AMOUNTS = ("speakers", "hours")  # One that is merged over several rows may be their total.
# The Coverage page's download adds these, and can be uploaded as it is.
TALLY_COLUMNS = ("taken", "done", "missing", "status")
NOTE_COLUMNS = ("note", "notes", "comment", "comments", "remarks", "s no", "sl no", "sr no", "no")
GENDERS = {
    **{value: value for value in Speaker.Gender.values},
    **dict.fromkeys(("f", "woman", "women"), "female"),
    **dict.fromkeys(("m", "man", "men"), "male"),
    "prefer not to say": "undisclosed",
}
AGE_BAND = re.compile(r"(\d{1,3}) ?(?:(?:[-\u2010-\u2015\u2212]|to) ?(\d{1,3})|\+)")
GROUPED = re.compile(r"\d{1,3}(,\d{2,3})*,\d{3}")
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Change:
    """What a new list of quotas does to the present one."""

    added: list[Tally]
    changed: list[tuple[Tally, Tally]]  # Before and after.
    removed: list[Tally]
    kept: int

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


def set_quotas(campaign: Campaign, user: User | None, rows: Sequence[Row]) -> Change:
    """Replace all of the campaign's quotas. One bad row refuses them all."""
    with transaction.atomic():
        lock_and_reload(campaign)
        change = preview(campaign, rows)
        _apply(campaign, user, change)
        if change:  # Those on a choice that was removed go with the list that they were in.
            _delete(quotas.lapsed(campaign))
    return change


@transaction.atomic
def put_quota(campaign: Campaign, user: User | None, row: Row) -> None:
    """Add one quota, or change the one that has this row's cell."""
    lock_and_reload(campaign)
    new, present = _RowReader(campaign).tally(row), quotas.in_force(campaign)
    if len(present) >= MAX_ROWS and all(it.cell != new.cell for it in present):
        raise Refusal("invalid", f"A campaign has at most {MAX_ROWS:,} quotas.")
    _apply(campaign, user, _compare([it for it in present if it.cell == new.cell], [new]))


@transaction.atomic
def remove_quota(campaign: Campaign, user: User | None, pk: int) -> None:
    lock_and_reload(campaign)
    _apply(campaign, user, _compare(quotas.uncounted(campaign.quotas.filter(pk=pk)), []))


def preview(campaign: Campaign, rows: Sequence[Row]) -> Change:
    """Return what `set_quotas` would do, or refuse as it would."""
    if not isinstance(rows, list | tuple) or len(rows) > MAX_ROWS:
        raise Refusal("invalid", f"Give a list of at most {MAX_ROWS:,} quotas.")
    placed = ((f"Quota {number}", row) for number, row in enumerate(rows, 1))
    return _compare(quotas.in_force(campaign), _RowReader(campaign).tallies(placed))


def quota_rows(campaign: Campaign) -> list[dict[str, Any]]:
    """Return the campaign's quotas as rows that `set_quotas` takes."""
    return [row_of(campaign, tally) for tally in quotas.in_force(campaign)]


def row_of(campaign: Campaign, tally: Tally) -> dict[str, Any]:
    terms = dict(tally.cell.terms)
    own = {
        "gender": terms.get(GENDER),
        "age_band": tally.cell.age_band,
        "language": terms.get(LANGUAGE),
    }
    asked = {it["key"]: terms[it["key"]] for it in campaign.questions if it["key"] in terms}
    amount = {"hours" if tally.in_hours else "speakers": tally.wanted}
    return asked | {key: value for key, value in own.items() if value} | amount


def read_quota_sheet(
    campaign: Campaign, name: str, source: bytes | IO[bytes]
) -> list[dict[str, Any]]:
    """Return a CSV or xlsx sheet's rows, for `set_quotas`. Refuse it if any is bad, by line."""
    reader = _RowReader(campaign)
    asked = reader.finder.questions
    own = [
        Column(
            key,
            tuple(it for it in aliases if it not in asked),
            required=False,
            merges=key not in AMOUNTS,
        )
        for key, aliases in OWN_COLUMNS.items()
        if key not in asked
    ]
    columns = own + reader.finder.columns()
    notes = [Column(key, required=False) for key in (*TALLY_COLUMNS, *NOTE_COLUMNS)]
    rows = read_rows(name, source, columns + [it for it in notes if it.key not in asked])
    header, positions = rows[0].header, rows[0].positions
    if not positions.keys() & {"speakers", "hours"}:
        raise Refusal("invalid", f"{name} needs a column headed “speakers” or “hours”.")
    known = {index for found in positions.values() for index in found}
    for index, title in enumerate(header):
        # Passing over a misspelt column would turn its cells into "any".
        if index not in known and any("".join(it.cells[index : index + 1]).strip() for it in rows):
            keys = ", ".join(column.key for column in columns)
            cause = f"column {index + 1}, “{one_line(title)[:60]}”, is none of {keys} or notes."
            raise Refusal("invalid", f"{name}: {cause} Rename it or remove it.")
    refuse_problems([f"{name}, line {row.line}: {row.problem}." for row in rows if row.problem])
    placed = (
        (f"{name}, line {row.line}", {it.key: plain_text(row[it.key]) for it in columns})
        for row in rows
    )
    return [row_of(campaign, tally) for tally in reader.tallies(placed)]


def describe(campaign: Campaign, change: Change) -> list[str]:
    """Return a sentence for each kind of change, which names its first few cells."""
    wording = quotas.Wording(campaign)

    def said(verb: str, cells: Sequence[tuple[Tally, ...]]) -> str:
        named = "; ".join(
            f"{wording.of(steps[0].cell) or 'Anyone'}: {' → '.join(map(amount_of, steps))}"
            for steps in cells[:MOST_NAMED]
        )
        more = f"; and {len(cells) - MOST_NAMED:,} more" if len(cells) > MOST_NAMED else ""
        return f"{verb} {len(cells):,} ({named}{more})"

    kinds: dict[str, Sequence[tuple[Tally, ...]]] = {
        "added": [(tally,) for tally in change.added],
        "changed": change.changed,
        "removed": [(tally,) for tally in change.removed],
    }
    return [said(verb, cells) for verb, cells in kinds.items() if cells]


def amount_of(tally: Tally) -> str:
    unit = "hour" if tally.in_hours else "speaker"
    return f"{tally.wanted:,.10g} {unit}{'' if tally.wanted == 1 else 's'}"


class _RowReader:
    """Turns rows, as people write them, into one campaign's cells."""

    def __init__(self, campaign: Campaign) -> None:
        self.finder = ChoiceFinder(campaign.questions)
        self.languages = list(campaign.languages.all())

    def tallies(self, placed: Iterable[tuple[str, Row]]) -> list[Tally]:
        """Read rows, each with where it is. A row that only repeats another is dropped."""
        found: dict[Cell, tuple[str, Tally]] = {}
        problems = []
        for where, row in placed:
            try:
                tally = self.tally(row)
            except Refusal as refusal:
                problems.append(f"{where}: {refusal}")
                continue
            earlier, first = found.setdefault(tally.cell, (where, tally))
            if first != tally:
                problems.append(f"{where}: This cell has another number in {earlier}.")
        refuse_problems(problems)
        return [tally for _where, tally in found.values()]

    def tally(self, row: Row) -> Tally:
        if not isinstance(row, Mapping):
            raise Refusal("invalid", "A quota is a table of answers, with speakers or hours.")
        cells = {key: one_line(str(cell)) for key, cell in row.items() if cell is not None}
        # A question from an older version may have a key such as "language", and then keeps it.
        own = {
            key: "" if key in self.finder.questions else cells.pop(key, "") for key in OWN_COLUMNS
        }
        gender, band, language = (
            "" if own[key].casefold() in ANY else own[key]
            for key in ("gender", "age_band", "language")
        )
        if gender and folded(gender) not in GENDERS:
            genders = ", ".join(Speaker.Gender.values)
            raise Refusal("invalid", f"“{gender[:60]}” is not a gender. Use {genders}.")
        if bool(own["speakers"]) == bool(own["hours"]):
            raise Refusal("invalid", "Give a number of speakers or of hours, and not both.")
        named = {key: "" if self._is_any(key, cell) else cell for key, cell in cells.items()}
        cell = Cell.of(
            self.finder.without_parents(self.finder.answers(named)),
            GENDERS.get(folded(gender), ""),
            language and languages.find_among(self.languages, language).code,
            *_ages(band),
        )
        in_hours = bool(own["hours"])
        return Tally(
            0, cell, in_hours, _hours(own["hours"]) if in_hours else _count(own["speakers"])
        )

    def _is_any(self, key: str, cell: str) -> bool:
        return cell.casefold() in ANY and not self.finder.knows(key, cell)


def _ages(band: str) -> tuple[int, int]:
    if not band:
        return 0, OLDEST
    found = AGE_BAND.fullmatch(band.casefold())
    if not found or int(found[1]) > min(int(found[2] or OLDEST), OLDEST):
        raise Refusal("invalid", f"“{band[:60]}” is not an age band. Write one as 18-30 or 60+.")
    return int(found[1]), min(int(found[2] or OLDEST), OLDEST)


def _count(text: str) -> int:
    digits = text.replace(",", "") if GROUPED.fullmatch(text) else text
    found = re.fullmatch(r"(\d{1,7})([.,]00?)?", digits)
    if not found or int(found[1]) > MOST_WANTED:
        advice = f"Give a whole number from 0 to {MOST_WANTED}."
        raise Refusal("invalid", f"“{text[:60]}” is not a number of speakers. {advice}")
    return int(found[1])


def _hours(text: str) -> float:
    # "1,500" may be either of two numbers, unlike "1,5".
    is_number = re.fullmatch(r"\d+(\.\d*|,\d\d?)?|\.\d+", text)
    hours = float(text.replace(",", ".")) if is_number else math.inf
    if hours > MOST_WANTED:
        advice = f"Write one as 1500 or 1.5, up to {MOST_WANTED}."
        raise Refusal("invalid", f"“{text[:60]}” is not a number of hours. {advice}")
    return round(hours, 4)


def _compare(present: list[Tally], wanted: list[Tally]) -> Change:
    old = {tally.cell: tally for tally in present}
    added = [tally for tally in wanted if tally.cell not in old]
    pairs = [(was, replace(it, pk=was.pk)) for it in wanted if (was := old.pop(it.cell, None))]
    changed = [(was, now) for was, now in pairs if was != now]
    return Change(added, changed, list(old.values()), len(pairs) - len(changed))


def _apply(campaign: Campaign, user: User | None, change: Change) -> None:
    if not change:
        return
    changed = [now for _was, now in change.changed]
    _delete(tally.pk for tally in change.removed + changed)
    Quota.objects.bulk_create(_stored(campaign, tally) for tally in changed)
    Quota.objects.bulk_create(_stored(campaign, tally) for tally in change.added)
    summary = f"Quotas: {', '.join(describe(campaign, change))}"
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)


def _delete(pks: Iterable[int]) -> None:
    listed = list(pks)
    for start in range(0, len(listed), BATCH):
        Quota.objects.filter(pk__in=listed[start : start + BATCH]).delete()


def _stored(campaign: Campaign, tally: Tally) -> Quota:
    terms = dict(tally.cell.terms)
    return Quota(
        pk=tally.pk or None,
        campaign=campaign,
        answers=tally.cell.answers,
        gender=terms.get(GENDER, ""),
        language=terms.get(LANGUAGE, ""),
        min_age=tally.cell.min_age,
        max_age=tally.cell.max_age,
        **{"hours" if tally.in_hours else "speakers": tally.wanted},
    )
