"""The Statistics tab."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.models import Campaign, Role
from collector.corpus.statistics import people, snapshots
from collector.corpus.statistics.tables import Table, shown_rows
from collector.web.guards import needs
from collector.web.statistics import charts

coordinator = needs(Role.Kind.COORDINATOR)
MEDIA = "Imported media"
# Each section's lines, and the tables that share a line.
LINES = {
    "From upload to release": [["funnel"]],
    "Speakers": [["gender"], ["gender-matrix", "gender-scores"]],
    "By profile": [["by-{}"], ["speech-by-{}"]],
    MEDIA: [["media-domain"], ["media-captions"]],
    "Audio": [["silence", "durations"]],
    "Pictures": [["categories"], ["coverage"]],
    "Words and topic": [["words", "topic"]],
    "Turns": [["conversation", "turns"], ["voices"]],
}


@require_safe
@coordinator
def show(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    figures, questions = snapshots.current(campaign), people.questions(campaign)
    by = next(k for k in (request.GET.get("by"), "native_language", "gender") if k in questions)
    tables = {table.key: table for table in figures.tables}
    sections = {
        title: [
            [_card(tables[k]) for key in line if (k := key.format(by)) in tables] for line in lines
        ]
        for title, lines in LINES.items()
        if title != MEDIA or "media-domain" in tables
    }
    context = {
        "campaign": campaign,
        "figures": figures,
        "totals": shown_rows(tables["totals"]) if tables else [],
        "sections": sections,
        "questions": list(questions.items()),
        "by": by,
    }
    response = render(request, "statistics/page.html", context)
    if figures.is_counting and not tables:
        response["Refresh"] = "5"
    return response


@require_POST
@coordinator
def count_again(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    snapshots.ask(campaign)
    return redirect("statistics", campaign.slug)


def _card(table: Table) -> dict[str, Any]:
    return {"table": table, "rows": shown_rows(table), "chart": charts.svg(table)}
