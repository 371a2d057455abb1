"""Loads pictures and questions, as `batao stimuli`."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from collector.cli.database import campaign_named, open_database
from collector.cli.terminal import echo, printable
from qc.files import InputError
from qc.files.text import one_line
from stimuli.report import ImportReport


@click.group("stimuli")
def command() -> None:
    """Load the pictures and questions that speakers talk about."""


@command.command("import")
@click.argument("source", metavar="FOLDER_OR_ZIP", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--captions",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Captions file or Sentences folder. Default: the one among the pictures.",
)
@click.option(
    "--pool",
    "pool_name",
    metavar="NAME",
    help="Pool to add to. Default: the campaign's slug, else the source's name.",
)
@click.option(
    "--sample", metavar="N", type=click.IntRange(min=1), help="Take N, varied across subjects."
)
@click.option("--campaign", "slug", metavar="SLUG", help="Also offer the pool in this campaign.")
def import_command(
    source: Path, captions: Path | None, pool_name: str | None, sample: int | None, slug: str | None
) -> None:
    """Import a folder or zip of pictures, or a list of questions (txt, CSV, TSV, xlsx).

    Importing again adds only what is new. Bad files and rows are listed, and the rest go in.
    """
    open_database()
    from collector.campaigns.pool import add_pool
    from stimuli.importing import import_stimuli
    from stimuli.models import Pool

    campaign = None if slug is None else campaign_named(slug)
    own_name = source.resolve().name if source.is_dir() else source.stem
    name = one_line(pool_name or slug or own_name)
    if not 0 < len(name) <= 200:
        raise click.ClickException("Give the pool a name of 1 to 200 characters with --pool.")
    pool, created = Pool.objects.get_or_create(name=name)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            task = bar.add_task("Importing", total=None)
            report = import_stimuli(
                source,
                pool,
                captions=captions,
                sample=sample,
                progress=lambda done, total: bar.update(task, completed=done, total=total),
            )
        _print_report(report, name)
        if not report.added and not report.already_there:
            raise InputError("Nothing could be imported.")
    except InputError as error:
        if created and not pool.stimuli.exists():
            pool.delete()
        raise click.ClickException(printable(error)) from error
    if campaign:
        click.echo(f'Campaign "{slug}": {add_pool(campaign, pool):,} added.')


def _print_report(report: ImportReport, pool_name: str) -> None:
    for problem in report.problems:
        echo(problem, err=True)
    if report.captions_from:
        echo(f"Captions: {report.captions_from}")
    counts = [f"{report.added:,} added", f"{report.already_there:,} already there"]
    if report.newly_captioned:
        counts.append(f"{report.newly_captioned:,} given captions")
    if report.without_captions:
        counts.append(f"{report.without_captions:,} without captions")
    if problems := len(report.problems):
        counts.append(f"{problems:,} problem{'s' * (problems > 1)}")
    click.echo(f'Pool "{pool_name}": {", ".join(counts)}.')
