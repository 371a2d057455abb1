"""Takes another system's output as drafts, as `batao drafts import`."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from collector.cli.database import campaign_named, explain_errors, open_database
from collector.cli.terminal import echo, printable
from qc.files import InputError
from qc.files.text import one_line
from qc.scoring import pairing, texts
from qc.scoring.formats import Unreadable, read_file

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MAX_NAME = 200


@click.group("drafts")
def command() -> None:
    """Bring in the drafts that transcribers begin from."""


@command.command("import")
@click.argument("slug")
@click.argument("path", metavar="FILE", type=FILE)
@click.option("--name", metavar="SYSTEM", help="What wrote the text. Default: the file's name.")
@click.option("--ids", type=FILE, help="For plain lines: their ids or manifest, in the same order.")
def import_command(slug: str, path: Path, name: str | None, ids: Path | None) -> None:
    """Store a system's output as drafts: "id text" lines, CSV, a NeMo manifest, trn or STM.

    It replaces the machine's drafts, and never a person's text or that which came with the audio.
    """
    if not 0 < len(name := one_line(name or path.stem)) <= MAX_NAME:
        raise click.UsageError(f"Give the system a --name of 1 to {MAX_NAME} characters.")
    try:
        file = texts.parse(str(path), read_file(path), by_line=bool(ids))
        if ids:
            file = pairing.with_ids(texts.parse(str(ids), read_file(ids), is_reference=True), file)
    except (InputError, Unreadable) as error:
        advice = str(error).replace(texts.WITHOUT_IDS, "If its lines have no ids, give --ids")
        raise click.ClickException(printable(advice)) from error
    open_database()
    from collector.ingest import supplied_drafts
    from collector.transcripts.scoring import outputs

    campaign, console = campaign_named(slug), Console(stderr=True)
    with explain_errors():
        matched = outputs.match(campaign, file)
        passed_over = {supplied_drafts.UNKNOWN: matched.unknown} if matched.unknown else {}
        stored, hidden = 0, not console.is_terminal
        for pk in track(sorted(matched.ids), "Storing", console=console, disable=hidden):
            if why := supplied_drafts.store(matched, pk, name):
                passed_over.setdefault(why, []).append(matched.ids[pk])
            else:
                stored += 1
    for why, named in passed_over.items():
        echo(f"Not stored, {why} ({len(named):,}): {pairing.first_ids(named)}.", err=True)
    if not stored:
        raise click.ClickException("No draft was stored.")
    echo(f"Drafts stored from {name}: {stored:,}.")
