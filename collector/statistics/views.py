"""Serves the Statistics tab, and its tables as CSV and charts as SVG, singly or in one ZIP."""

import csv
import io
import zipfile
from collections.abc import Callable
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.spreadsheets import CSV_CONTENT_TYPE, text_cell
from collector.statistics import charts, counts, snapshots
from collector.statistics.tables import Table, format_rows

MEDIA = "Imported media"
# Each section's lines, and the tables that share a line.
SECTIONS = {
    "From upload to release": [["funnel"]],
    "Speakers": [["gender"], ["gender-matrix", "gender-scores"]],
    "By profile": [["by-{}"], ["speech-by-{}"]],
    MEDIA: [["media-domain"], ["media-captions"]],
    "Audio": [["silence", "durations"]],
    "Pictures": [["categories"], ["coverage"]],
    "Words and topic": [["words", "topic"]],
    "Turns": [["conversation", "turns"], ["voices"]],
}
CONTENT_TYPES = {"csv": CSV_CONTENT_TYPE, "svg": "image/svg+xml", "zip": "application/zip"}


@require_safe
@role_required(Role.Kind.COORDINATOR)
def statistics_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    figures, questions = snapshots.current(campaign), counts.questions(campaign)
    by = next(k for k in (request.GET.get("by"), "native_language", "gender") if k in questions)
    tables = {table.key: table for table in figures.tables}
    sections = {
        title: [
            [_card(tables[k]) for key in line if (k := key.format(by)) in tables] for line in lines
        ]
        for title, lines in SECTIONS.items()
        if title != MEDIA or "media-domain" in tables
    }
    context = {
        "campaign": campaign,
        "figures": figures,
        "totals": format_rows(tables["totals"]) if tables else [],
        "sections": sections,
        "questions": list(questions.items()),
        "by": by,
    }
    response = render(request, "statistics/page.html", context)
    if figures.is_counting and not tables:
        response["Refresh"] = "5"
    return response


@require_POST
@role_required(Role.Kind.COORDINATOR)
def count_again(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    snapshots.queue_count(campaign)
    return redirect("statistics", campaign.slug)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def download(request: HttpRequest, campaign: Campaign) -> HttpResponseBase:
    """Send the table or chart that `?file=` names, or all of them in a ZIP."""
    tables = snapshots.current(campaign).tables
    if not tables:
        return redirect("statistics", campaign.slug)
    name = request.GET.get("file", "statistics.zip")
    key, _, kind = name.rpartition(".")
    table = next((each for each in tables if each.key == key), None)
    if name == "statistics.zip":
        content = _zipped(tables)
    elif table and kind in WRITERS and (text := WRITERS[kind](table)):
        content = text.encode()
    else:
        raise Http404
    return FileResponse(
        io.BytesIO(content),
        as_attachment=True,
        filename=f"{campaign.slug}-{name}",
        content_type=CONTENT_TYPES[kind],
    )


def _card(table: Table) -> dict[str, Any]:
    return {"table": table, "rows": format_rows(table), "chart": charts.svg(table)}


def _zipped(tables: list[Table]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for table in tables:
            for kind, write in WRITERS.items():
                if text := write(table):
                    archive.writestr(f"{table.key}.{kind}", text)
    return packed.getvalue()


def _as_csv(table: Table) -> str:
    # The byte-order mark makes Excel read it as UTF-8.
    sheet = io.StringIO()
    csv.writer(sheet).writerows(
        [text_cell(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (table.columns, *table.rows)
    )
    return "\ufeff" + sheet.getvalue()


WRITERS: dict[str, Callable[[Table], str]] = {"csv": _as_csv, "svg": charts.svg}
