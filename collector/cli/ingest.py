"""Brings an earlier collection into a campaign, as `batao ingest`."""

import json
import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.progress import track

from collector.cli.database import campaign_named, open_database, start_django
from collector.cli.terminal import echo, printable
from collector.core.parallel import in_processes
from collector.core.refusals import Refusal
from qc.files import InputError
from qc.weights import ModelUnavailable

if TYPE_CHECKING:
    from collector.ingest.plan import Summary, Tasks
    from collector.recordings.models import Source

UNMATCHED_SHOWN = 20

RESUME = "What was taken in is kept: run the command again to go on."
TASKS_AHEAD = 8  # Their files are stored before their rows, so few should be in between.


@click.command("ingest")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--campaign", "slug", metavar="SLUG", required=True)
@click.option("--licence", metavar="NAME", required=True, help="The audio's, such as CC-BY-4.0.")
@click.option("--basis", default="", help="Why you may use these voices. Default: the licence.")
@click.option("--name", default="", help="Of the source. Default: the folder's name.")
@click.option("--layout", metavar="NAME", default="", help="Default: told from the files.")
@click.option("--domain", metavar="NAME", default="", help="For items that name none.")
@click.option("--language", metavar="CODE", default="", help="Of all of it. Default: each row's.")
@click.option("--not-owned", is_flag=True, help="Releases leave this audio out by default.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option(
    "--jobs", type=click.IntRange(min=1), help="Files to check at once. Default: one per core."
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object.")
def command(
    path: Path,
    slug: str,
    licence: str,
    basis: str,
    name: str,
    layout: str,
    domain: str,
    language: str,
    not_owned: bool,
    dry_run: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Bring an earlier collection into a campaign, with its speakers and transcripts.

    PATH is a folder of audio with tables or with text beside it, Parquet shards, a Kaldi data
    directory, or a Common Voice or Batao release. Run it again to resume.
    """
    open_database()
    from collector.ingest import layouts, plan, sources

    campaign, summary = campaign_named(slug), plan.Summary()
    try:
        layout, read = layouts.read(path, layout, campaign.questions)
        items = plan.gather(campaign, read, language, domain, summary)
        is_owned = not not_owned and all(item.is_owned for item in items)
        given = sources.SourceDetails(path, licence, basis, name, is_owned)
        source = sources.source_for(campaign, given, items)
        tasks = plan.make_tasks(source, items, summary)
        if not dry_run and (tasks or source.pk):
            source = sources.save_source(source)
        _take_in(source, tasks, summary, jobs or os.cpu_count() or 1, dry_run)
    except (InputError, Refusal, ModelUnavailable) as error:
        raise click.ClickException(printable(error)) from error
    except OSError as error:
        raise click.ClickException(printable(f"{error} {RESUME}")) from error
    except sqlite3.OperationalError as error:
        message = f"A temporary file failed: {error}. Set TMPDIR to a folder with room. {RESUME}"
        raise click.ClickException(message) from error
    except BrokenExecutor as error:
        message = f"The workers could not start, perhaps for memory: lower --jobs. {RESUME}"
        raise click.ClickException(message) from error
    if as_json:
        about = {"source": source.name, "layout": layout, "dry_run": dry_run}
        _print_json(about | vars(summary) | {"seconds": round(summary.seconds, 3)})
    else:
        for line in _summary_lines(source, layout, summary, dry_run):
            echo(line)
    if not (summary.added or summary.already_there or summary.erased):
        raise click.ClickException("Found no audio that can be taken in.")


def _take_in(
    source: "Source", tasks: "Tasks", summary: "Summary", jobs: int, dry_run: bool
) -> None:
    """Check the tasks' audio on several processes, and add it. A dry run only counts it."""
    from collector.core.storage import files
    from collector.ingest import bulk
    from qc.audio.analysis import warm_up

    if tasks and not dry_run:
        files.require_free_space()
        warm_up()  # One download, rather than one in each worker.
    work = (
        bulk.measure_lengths
        if dry_run
        else partial(bulk.measure_and_store, rules=source.campaign.rules)
    )
    errors = Console(stderr=True)
    with in_processes(work, tasks, jobs, bulk.crash_problems, start_django, TASKS_AHEAD) as done:
        shown = track(
            done,
            "Checking",
            len(tasks),
            console=errors,
            transient=True,
            disable=not errors.is_terminal,
        )
        bulk.commit_in_batches(source, chain.from_iterable(shown), summary)


def _print_json(summary: dict[str, Any]) -> None:
    """Print one object. Its lists can be as long as the collection, so they are streamed."""
    lists = {key: summary.pop(key) for key in ("problems", "not_read")}
    click.echo(json.dumps(summary)[:-1], nl=False)
    for key, problems in lists.items():
        click.echo(f', "{key}": [', nl=False)
        for place, problem in enumerate(problems):
            click.echo(", " * bool(place) + json.dumps(asdict(problem)), nl=False)
        click.echo("]", nl=False)
    click.echo("}")


def _summary_lines(
    source: "Source", layout: str, summary: "Summary", dry_run: bool
) -> Iterator[str]:
    """Say what was done, or would be, for a person to read."""
    from collector.corpus import licences
    from collector.ingest.sources import HOW_TO_CORRECT

    for problem in summary.problems:
        yield f"{problem.where}: {problem.cause}"
    for note in summary.not_read:
        yield f"Not read, in {note.where}: {note.cause}"
    yield f'Source "{source.name}", layout {layout}, licence {source.licence}.'
    ours = source.campaign.current_consent().release_licence
    if ours and not licences.same(ours, source.licence):
        yield f"The consent names {ours}, and a release has one licence. {HOW_TO_CORRECT}"
    if summary.no_language:
        only = source.campaign.languages.all()[0].name
        yield f"{summary.no_language:,} recording(s) name no language, and are taken as {only}."
    yield (
        f"{'Would add' if dry_run else 'Added'} {summary.added:,} recording(s) "
        f"({summary.seconds / 60:,.1f} min) of {summary.speakers:,} speaker(s), "
        f"{summary.with_text:,} with text."
    )
    counts = {
        "Already there": summary.already_there,
        "Deleted or withdrawn earlier, and left out": summary.erased,
        "Held for review": summary.held,
        "Speakers in two of the collection's splits, and so in train": summary.in_two_splits,
        "Problems, named above": len(summary.problems),
    }
    yield from (f"{what}: {count:,}." for what, count in counts.items() if count)
    if summary.unmatched:
        yield "Not among the campaign's questions or choices, so kept but never released:"
    for what, speakers in list(summary.unmatched.items())[:UNMATCHED_SHOWN]:
        yield f"  {what}, for {speakers:,} speaker(s)"
    if (more := len(summary.unmatched) - UNMATCHED_SHOWN) > 0:
        yield f"  and {more:,} more, which --json lists"
    if dry_run:
        yield "This was a dry run: nothing was written."
