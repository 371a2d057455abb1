"""Serves the Coverage page, which shows what the quotas still miss, and its CSV."""

import csv
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns import questions
from collector.campaigns.coverage import Coverage
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role, Speaker
from collector.campaigns.quota_settings import TALLY_COLUMNS
from collector.campaigns.quotas import GENDER, LANGUAGE, Tally
from collector.core.paging import page_of
from collector.core.spreadsheets import CSV_CONTENT_TYPE, text_cell

AGE = "own-age"
HEADERS = {GENDER: "gender", AGE: "age_band", LANGUAGE: "language"}
SHOWN = {"all": "All cells", "missing": "Not full", "full": "Full"}


class Table:
    """The cells as rows of labels, with a column for each thing that any of them names."""

    def __init__(self, campaign: Campaign) -> None:
        self.coverage = Coverage(campaign)
        self.rows = [
            (tally, self.coverage.terms_of(tally) | {AGE: tally.cell.age_band})
            for tally in self.coverage.tallies
        ]
        bands = sorted({(it.cell.min_age, it.cell.age_band) for it in self.coverage.tallies})
        self.titles = {each["key"]: each["label"] for each in campaign.questions}
        self.titles |= {GENDER: "Gender", AGE: "Age", LANGUAGE: "Language"}
        labels = questions.answer_labels(campaign) | {
            GENDER: {value: str(label) for value, label in Speaker.Gender.choices},
            AGE: {band: band for _youngest, band in bands if band},
            LANGUAGE: dict(campaign.languages.values_list("code", "name")),
        }
        used = {pair for _tally, terms in self.rows for pair in terms.items()}
        self.columns = {
            key: found
            for key, choices in labels.items()
            if (found := {it: label for it, label in choices.items() if (key, it) in used})
        }

    def filtered(self, chosen: dict[str, str], shown: str) -> list[tuple[Tally, dict[str, str]]]:
        return [
            (tally, terms)
            for tally, terms in self.rows
            if chosen.items() <= terms.items() and shown != ("missing" if tally.is_full else "full")
        ]

    def status(self, tally: Tally) -> str:
        return "full" if tally.is_full else "blocked" if self.coverage.is_blocked(tally) else "open"


@require_safe
@role_required(Role.Kind.COORDINATOR)
def coverage(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the cells, those that miss most first. With `?format=csv`, download all that fit."""
    table, shown = Table(campaign), request.GET.get("show", "all")
    chosen = {
        key: request.GET[f"is-{key}"] for key in table.columns if request.GET.get(f"is-{key}")
    }
    found = table.filtered(chosen, shown)
    if request.GET.get("format") == "csv":
        return _download(campaign, table, found)
    page = page_of(request, found)
    context = {
        "campaign": campaign,
        "summary": table.coverage.summary(),
        "has_hours": any(tally.in_hours for tally, _terms in table.rows),
        "has_speakers": any(not tally.in_hours for tally, _terms in table.rows),
        "filters": [
            (key, table.titles[key], labels.items(), chosen.get(key))
            for key, labels in table.columns.items()
        ],
        "views": SHOWN.items(),
        "shown": shown,
        "page": page,
        "rows": [
            (
                ", ".join(it[terms[key]] for key, it in table.columns.items() if terms.get(key)),
                tally,
                table.status(tally),
            )
            for tally, terms in page
        ],
    }
    return render(request, "console/coverage.html", context)


def _download(campaign: Campaign, table: Table, found: list[Any]) -> HttpResponse:
    """Answer with a sheet that the Quotas step takes as it is."""
    response = HttpResponse(content_type=CSV_CONTENT_TYPE)
    response["Content-Disposition"] = f'attachment; filename="{campaign.slug}-coverage.csv"'
    response.write("\ufeff")
    writer = csv.writer(response)
    writer.writerow(
        [*(HEADERS.get(it, it) for it in table.columns), "speakers", "hours", *TALLY_COLUMNS]
    )
    for tally, _implied in found:
        terms = dict(tally.cell.terms)
        # A spreadsheet would read "10-19" as a date.
        terms[AGE] = tally.cell.age_band.replace("-", " to ")
        names = [terms.get(key, "") for key in table.columns]
        cells = [
            name if key == AGE else text_cell(name)
            for key, name in zip(table.columns, names, strict=True)
        ]
        wanted = ["", tally.wanted] if tally.in_hours else [tally.wanted, ""]
        amounts = [round(it, 3) for it in (tally.taken, tally.done, tally.missing)]
        writer.writerow([*cells, *wanted, *amounts, table.status(tally)])
    return response
