"""Writes statistics that are safe to publish, as Markdown for a release's datasheet."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.corpus import allowlist
from collector.recordings.models import Recording
from collector.statistics import report, takes
from collector.statistics.counts import TOO_FEW, count
from collector.statistics.tables import Table, format_rows

FEWEST_SPEAKERS = 5
FOLDING = (
    f"Answers that fewer than {FEWEST_SPEAKERS} speakers gave are counted together, in the row "
    f"{TOO_FEW}. No mean age is given for so few."
)
# Markup, and the marks that would make a bare address a link.
SPECIAL = re.compile(r"[\\`*_\[\]<>|&~#$@!]|:(?=\S)|(?<=www)\.", re.I)


def statistics_markdown(
    campaign: Campaign,
    recordings: QuerySet[Recording],
    progress: Callable[[], None] = lambda: None,
) -> str:
    """Count the recordings, and return the releasable tables under third-level headings.

    A job passes its lease's `extend` as `progress`.
    """
    counts = count(campaign, takes.read(recordings, progress), FEWEST_SPEAKERS)
    tables = [table for table in report.tables(counts) if allowlist.has_table(table.key)]
    sections = [_section(table) for table in map(_without_zeros, tables) if table.rows]
    return "\n\n".join([FOLDING, *sections]) + "\n"


def escaped(text: str) -> str:
    """Return the text on one line, with nothing that Markdown would read as markup or a link."""
    return SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _without_zeros(table: Table) -> Table:
    """Drop a histogram's empty ranges, and a table of pictures that nobody described."""
    rows = table.rows
    if table.chart == "histogram":
        rows = [row for row in rows if any(row[1:])]
    if table.key == "categories" and not any(row[-1] for row in rows):
        rows = []
    if table.key == "coverage" and [row[0] for row in rows] == ["0"]:
        rows = []
    return replace(table, rows=rows)


def _section(table: Table) -> str:
    rule = "|---|" + "--:|" * (len(table.columns) - 1)
    lines = [_line(table.columns), rule, *map(_line, format_rows(table))]
    return "\n".join([f"### {escaped(table.title)}", "", table.note, "", *lines])


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"
