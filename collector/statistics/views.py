"""Serves the Statistics tab, its tables as CSV or one workbook, and its charts as SVG."""

import io
import zipfile
from collections.abc import Callable
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns import languages
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Language, Role
from collector.core.refusals import Refusal
from collector.core.spreadsheets import CSV_CONTENT_TYPE, XLSX_CONTENT_TYPE
from collector.statistics import charts, counts, snapshots, spreadsheets
from collector.statistics.tables import Table, format_rows

MEDIA, LANGUAGES = "Imported media", "Languages"
ONLY_WITH = {MEDIA: "media-domain", LANGUAGES: "languages"}  # A section, and the table it needs.
# Each section's lines, and the tables that share a line.
SECTIONS = {
    LANGUAGES: [["languages"]],
    "From upload to release": [["funnel"]],
    "Speakers": [["gender"], ["gender-matrix", "gender-scores"]],
    "By profile": [["by-{}"], ["speech-by-{}"]],
    MEDIA: [["media-domain"], ["media-vocabulary"], ["media-captions"], ["media-channel"]],
    "Audio": [["silence", "durations"]],
    "Pictures": [["categories"], ["coverage"]],
    "Words and topic": [["words", "topic"]],
    "Turns": [["conversation", "turns"], ["voices"]],
}
CONTENT_TYPES = {
    "csv": CSV_CONTENT_TYPE,
    "svg": "image/svg+xml",
    "zip": "application/zip",
    "xlsx": XLSX_CONTENT_TYPE,
}


@require_safe
@role_required(Role.Kind.COORDINATOR)
def statistics_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    language, questions = _language(request, campaign), counts.questions(campaign)
    figures = snapshots.current(campaign, language.code if language else "")
    by = next(k for k in (request.GET.get("by"), "native_language", "gender") if k in questions)
    tables = {table.key: table for table in figures.tables}
    sections = {
        title: [
            [_card(tables[k]) for key in line if (k := key.format(by)) in tables]
            for line in lines
            if title != MEDIA or line[0] in tables
        ]
        for title, lines in SECTIONS.items()
        if title not in ONLY_WITH or ONLY_WITH[title] in tables
    }
    totals, *outline = figures.outline or [tables["totals"]]
    context = {
        "campaign": campaign,
        "languages": campaign.languages.all(),
        "language": language,
        "figures": figures,
        "totals": format_rows(totals),
        "outline": [_card(table) for table in outline if table.rows],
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
    return _to_page(campaign, _language(request, campaign))


@require_safe
@role_required(Role.Kind.COORDINATOR)
def download(request: HttpRequest, campaign: Campaign) -> HttpResponseBase:
    """Send the table or chart that `?file=` names, or all in a ZIP or a workbook."""
    language = _language(request, campaign)
    tables = snapshots.current(campaign, language.code if language else "").tables
    if not tables:
        return _to_page(campaign, language)
    name = request.GET.get("file", "statistics.zip")
    key, _, kind = name.rpartition(".")
    table = next((each for each in tables if each.key == key), None)
    if name == "statistics.zip":
        content = _zipped(tables)
    elif name == "statistics.xlsx":
        content = spreadsheets.as_xlsx(tables)
    elif table and kind in WRITERS and (text := WRITERS[kind](table)):
        content = text.encode()
    else:
        raise Http404
    return FileResponse(
        io.BytesIO(content),
        as_attachment=True,
        filename="-".join(filter(None, [campaign.slug, language.code if language else "", name])),
        content_type=CONTENT_TYPES[kind],
    )


def _language(request: HttpRequest, campaign: Campaign) -> Language | None:
    """Return the language that `?language=` names, or None for all of them."""
    try:
        named = request.GET.get("language")
        return languages.find(campaign, named) if named else None
    except Refusal as refusal:
        raise Http404 from refusal


def _to_page(campaign: Campaign, language: Language | None) -> HttpResponse:
    query = {"language": language.code} if language else {}
    return redirect(reverse("statistics", args=[campaign.slug], query=query))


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


WRITERS: dict[str, Callable[[Table], str]] = {"csv": spreadsheets.as_csv, "svg": charts.svg}
