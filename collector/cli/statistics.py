"""Counts a campaign and prints its tables, as `batao statistics`."""

import json
from pathlib import Path

import click

from collector.cli.database import campaign_named, explain_errors, require_current_database
from collector.cli.score_tables import aligned
from collector.cli.terminal import echo


@click.command("statistics")
@click.argument("slug")
@click.option("--language", default="", metavar="CODE", help="Default: all together.")
@click.option("--json", "as_json", is_flag=True, help="Print the tables as the API gives them.")
@click.option(
    "--xlsx",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write them to this workbook.",
)
def command(slug: str, language: str, as_json: bool, xlsx: Path | None) -> None:
    """Count a campaign's accepted recordings now, and print the Statistics page's tables."""
    if xlsx and (xlsx.suffix.lower() != ".xlsx" or not xlsx.parent.is_dir()):
        raise click.UsageError("--xlsx takes a name that ends in .xlsx, in a folder that exists.")
    with explain_errors():
        require_current_database()
        from collector.campaigns import languages
        from collector.statistics import snapshots, spreadsheets
        from collector.statistics.api import TableSerializer
        from collector.statistics.tables import format_rows

        campaign = campaign_named(slug)
        tables = snapshots.count_now(campaign, languages.code_of(campaign, language))
        if xlsx:
            xlsx.write_bytes(spreadsheets.as_xlsx(tables))
    if as_json:
        click.echo(json.dumps({"tables": TableSerializer(tables, many=True).data}))
        return
    for table in (each for each in tables if each.rows):
        for line in table.title, *aligned([table.columns, *format_rows(table)]), table.note, "":
            echo(line)
