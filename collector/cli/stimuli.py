"""Loads pictures, questions and sentences, as `batao stimuli`."""

from functools import partial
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
    """Load the pictures, questions and sentences that speakers get."""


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
@click.option(
    "--kind",
    type=click.Choice(["question", "sentence"]),
    help="What a text file holds. Default: sentences if its name says so, else questions.",
)
@click.option("--language", metavar="CODE", default="", help="The language of rows that name none.")
@click.option(
    "--limit",
    "limits",
    metavar="KEY=ANSWER",
    multiple=True,
    help="Offer only to speakers with this profile answer, such as district=Gaya. Repeatable.",
)
def import_command(
    source: Path,
    captions: Path | None,
    pool_name: str | None,
    sample: int | None,
    slug: str | None,
    kind: str | None,
    language: str,
    limits: tuple[str, ...],
) -> None:
    """Import a folder or zip of pictures, or a list of questions or sentences (txt, CSV, xlsx).

    Importing again adds only what is new. Bad files and rows are listed, and the rest go in.
    """
    open_database()
    from collector.campaigns.pool import add_pool, add_source
    from collector.core.refusals import Refusal
    from stimuli.importing import import_stimuli
    from stimuli.lists import Scope
    from stimuli.models import Pool

    campaign = None if slug is None else campaign_named(slug)
    if limits and not campaign:
        raise click.ClickException("--limit needs --campaign, whose profile questions it names.")
    own_name = source.resolve().name if source.is_dir() else source.stem
    name = one_line(pool_name or slug or own_name)
    if not 0 < len(name) <= 200:
        raise click.ClickException("Give the pool a name of 1 to 200 characters with --pool.")
    load = partial(import_stimuli, scope=Scope(language))
    if campaign:
        load = partial(add_source, campaign, None, language=language, limits=_by_key(limits))
    pool, created = Pool.objects.get_or_create(name=name)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            task = bar.add_task("Importing", total=None)
            report = load(
                source,
                pool=pool,
                captions=captions,
                sample=sample,
                kind=kind or "",
                progress=lambda done, total: bar.update(task, completed=done, total=total),
            )
        _print_report(report, name)
        if not report.added and not report.already_there:
            raise InputError("Nothing could be imported.")
    except (InputError, Refusal) as error:
        if created and not pool.stimuli.exists():
            pool.delete()
        raise click.ClickException(printable(error)) from error
    if campaign:
        click.echo(f'Campaign "{slug}": {report.added + add_pool(campaign, pool):,} added.')


def _by_key(limits: tuple[str, ...]) -> dict[str, str]:
    """Return the limits as the cells of a sheet would give them."""
    answers: dict[str, list[str]] = {}
    for limit in limits:
        key, _, answer = limit.partition("=")
        if not answer.strip():
            raise click.ClickException("Write each --limit as KEY=ANSWER, such as district=Gaya.")
        answers.setdefault(key.strip().lower(), []).append(answer)
    return {key: ";".join(each) for key, each in answers.items()}


def _print_report(report: ImportReport, pool_name: str) -> None:
    for problem in report.problems:
        echo(problem, err=True)
    for note in report.notes:
        echo(note)
    if report.captions_from:
        echo(f"Captions: {report.captions_from}")
    counts = [f"{report.added:,} added", f"{report.already_there:,} already there"]
    if report.changed:
        counts.append(f"{report.changed:,} given new limits or audio")
    if report.newly_captioned:
        counts.append(f"{report.newly_captioned:,} given captions")
    if report.without_captions:
        counts.append(f"{report.without_captions:,} without captions")
    if problems := len(report.problems):
        counts.append(f"{problems:,} problem{'s' * (problems > 1)}")
    click.echo(f'Pool "{pool_name}": {", ".join(counts)}.')
