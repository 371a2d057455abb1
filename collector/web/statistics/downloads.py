"""Each table as CSV and each chart as SVG, singly or all in one ZIP."""

import csv
import io
import zipfile
from collections.abc import Callable

from django.http import FileResponse, Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.corpus.statistics import snapshots
from collector.corpus.statistics.tables import Table
from collector.payouts.bank_files import CSV, as_constant
from collector.web.guards import needs
from collector.web.statistics import charts

TYPES = {"csv": CSV, "svg": "image/svg+xml", "zip": "application/zip"}


def as_csv(table: Table) -> str:
    # The byte-order mark makes Excel read it as UTF-8.
    sheet = io.StringIO()
    csv.writer(sheet).writerows(
        [as_constant(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (table.columns, *table.rows)
    )
    return "\ufeff" + sheet.getvalue()


WRITERS: dict[str, Callable[[Table], str]] = {"csv": as_csv, "svg": charts.svg}


@require_safe
@needs(Role.Kind.COORDINATOR)
def download(request: HttpRequest, campaign: Campaign) -> HttpResponseBase:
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
        content_type=TYPES[kind],
    )


def _zipped(tables: list[Table]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for table in tables:
            for kind, write in WRITERS.items():
                if text := write(table):
                    archive.writestr(f"{table.key}.{kind}", text)
    return packed.getvalue()
