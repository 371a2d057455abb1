"""Brings in long-form captioned media and takes it out again, as `batao media`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collector.cli.database import campaign_named, explain_errors, open_database
from collector.cli.terminal import echo, printable
from collector.core.refusals import Refusal
from qc.files import InputError
from qc.files.text import UNPRINTABLE

if TYPE_CHECKING:
    from collector.ingest.media.models import Run
    from collector.ingest.media.sheet import Entry


@click.group("media")
def command() -> None:
    """Bring in captioned channels, videos and local files."""


@command.command()
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--campaign", "slug", metavar="SLUG", required=True)
@click.option("--licence", metavar="NAME", required=True, help="The terms that the media is under.")
@click.option(
    "--basis", metavar="TEXT", default="", help="Why you may use it. Default: the licence."
)
@click.option("--language", metavar="CODE", default="", help="Needed if the campaign has several.")
@click.option("--owned", is_flag=True, help="The lab may pass the audio on in releases.")
@click.option("--video", is_flag=True, help="Keep small pictures for the editor, where offered.")
@click.option("--recheck", is_flag=True, help="Look again at videos that had no usable captions.")
@click.option(
    "--pause",
    metavar="SECONDS",
    type=click.FloatRange(0, 3600),
    default=10,
    show_default=True,
    help="Between visits to one site, over all workers.",
)
@click.option(
    "--max-mb",
    metavar="N",
    type=click.IntRange(1, 10**5),
    default=2000,
    show_default=True,
    help="For one file.",
)
@click.option("--no-wait", is_flag=True, help="Leave the fetching and checking to running workers.")
@click.option("--dry-run", is_flag=True, help="Read the sheet and local files; contact no site.")
def add(sheet: Path, slug: str, no_wait: bool, dry_run: bool, **terms: Any) -> None:
    """Fetch and check what SHEET lists. Run it again to resume, retry and add what is new."""
    open_database()
    from collector.cli import media_report
    from collector.ingest.media import intake

    run, folder = _unsaved_run(slug, terms), sheet.resolve().parent
    entries, is_clean = _read_sheet(sheet)
    if dry_run:
        for entry in entries:
            echo(f"{entry.name} [{entry.domain}]: {intake.preview_entry(run, folder, entry)}")
        click.echo("Dry run: nothing was changed.")
    else:
        try:
            intake.add_entries(run, folder, entries)
        except Refusal as refusal:
            raise click.ClickException(f"{refusal} Run the same command to go on.") from refusal
        if not no_wait:
            media_report.wait_for(run.wanted.all())
        is_clean &= media_report.print_status(run.wanted.all(), ["failed"])
    if not is_clean:
        raise SystemExit(1)


@command.command()
@click.option("--campaign", "slug", metavar="SLUG", required=True)
@click.option(
    "--all", "everything", is_flag=True, help="List every item, not only those that failed."
)
def status(slug: str, everything: bool) -> None:
    """Say what became of a campaign's media."""
    open_database()
    from collector.cli import media_report
    from collector.ingest.media.models import Wanted

    wanted = Wanted.objects.filter(campaign=campaign_named(slug))
    media_report.print_status(wanted, Wanted.State.values if everything else ["failed"])


@command.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--campaign", "slug", metavar="SLUG", help="Default: every campaign.")
def remove(names: tuple[str, ...], slug: str | None) -> None:
    """Erase videos, by id or address, for good. Put -- before an id that starts with a dash."""
    open_database()
    from collector.ingest.media import removal

    campaign = campaign_named(slug) if slug is not None else None
    try:
        named = [removal.sources_named(name, campaign) for name in dict.fromkeys(names)]
    except Refusal as refusal:
        message = printable(f"{refusal} Nothing was removed.")
        raise click.ClickException(message) from refusal
    for source in (source for sources in named for source in sources):
        erased = removal.remove_video(source)
        echo(f"Removed {source.media_id} from {source.campaign.slug}. Recordings erased: {erased}.")
    removal.erase_files_now()


def _unsaved_run(slug: str, terms: dict[str, Any]) -> "Run":
    """Check the options, and return them as a run that is not yet saved."""
    from collector.campaigns import languages
    from collector.ingest.media.models import Run

    if not 0 < len(licence := terms["licence"].strip()) <= 100 or UNPRINTABLE.search(licence):
        raise click.ClickException("--licence needs a name of up to 100 characters.")
    if not terms["pause"] >= 0:
        raise click.ClickException("--pause needs a number of seconds.")
    campaign = campaign_named(slug)
    with explain_errors():
        language = languages.chosen(campaign, terms["language"], "Use --language.")
    return Run(
        campaign=campaign,
        language=language.code,
        licence=licence,
        legal_basis=terms["basis"].strip() or f"Licence: {licence}",
        is_owned=terms["owned"],
        keeps_video=terms["video"],
        rechecks=terms["recheck"],
        pause_s=terms["pause"],
        max_bytes=terms["max_mb"] * 10**6,
    )


def _read_sheet(path: Path) -> tuple[list["Entry"], bool]:
    """Return the sheet's usable rows, and whether that is all of them. Name those left out."""
    from collector.ingest.media import sheet

    try:
        rows = list(sheet.read_entries(path))
    except (InputError, OSError) as error:
        raise click.ClickException(printable(error)) from error
    entries = [row for row in rows if isinstance(row, sheet.Entry)]
    for row in rows:
        if not isinstance(row, sheet.Entry):
            echo(f"Left out {row.where}: {row.cause}.")
    if any(entry.is_address for entry in entries) and not sheet.can_fetch():
        echo(f"Left out every address. {sheet.NO_YT_DLP}")
        entries = [entry for entry in entries if not entry.is_address]
    return entries, len(entries) == len(rows)
