"""Creates or changes a campaign from a file, and prints it as one, as `batao campaign`."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from collector.cli.database import campaign_named, explain_errors, open_database
from collector.cli.terminal import echo, printable
from collector.core.refusals import Refusal


@click.group("campaign")
def command() -> None:
    """Keep a campaign's settings in a TOML file."""


@command.command("apply")
@click.argument(
    "path", metavar="FILE.toml", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--yes", is_flag=True, help="Confirm changes that affect people who have joined.")
@click.option("--dry-run", is_flag=True, help="Print what would change, and keep none of it.")
def apply_command(path: Path, yes: bool, dry_run: bool) -> None:
    """Create the file's campaign, or change it to match: all of the file, or nothing.

    A key that is left out keeps its value. Once people have joined, a change that affects them
    is only previewed until you add --yes, and so is closing or reopening.
    """
    open_database()
    from collector.campaign_files import applying, toml_text
    from collector.campaign_files.attachments import Attachments
    from collector.campaigns.models import Campaign

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with explain_errors():
        try:
            document = toml_text.read(path)
            slug = applying.slug_of(document)
            with bar:
                task = bar.add_task("Applying", total=None)
                outcome = applying.apply(
                    Campaign.objects.filter(slug=slug).first(),
                    None,
                    document,
                    Attachments(path.parent),
                    confirmed=yes,
                    dry_run=dry_run,
                    progress=lambda done, total: bar.update(task, completed=done, total=total),
                )
        except applying.Unconfirmed as refusal:
            for line in (*refusal.outcome.changes, *refusal.outcome.warnings):
                echo(line)
            raise click.ClickException("Nothing was changed. To go ahead, add --yes.") from None
        except Refusal as refusal:
            lines = map(printable, [*str(refusal).split("\n"), "Nothing was changed."])
            raise click.ClickException("\n".join(lines)) from None
    for line in (*outcome.changes, *outcome.warnings):
        echo(line)
    for note in outcome.notes:
        echo(note, err=True)
    if not outcome.changes:
        echo(f'Campaign "{slug}" is as the file says. Nothing was changed.')
    else:
        echo("That was a dry run. Nothing was changed." if dry_run else f'Applied to "{slug}".')


@command.command("show")
@click.argument("slug")
def show_command(slug: str) -> None:
    """Print a campaign's settings as a file that `apply` takes.

    It names no files, so it leaves out audio, and stimuli other than the starter pool.
    """
    open_database()
    from collector.campaign_files import showing, toml_text

    with explain_errors():
        text = toml_text.written(showing.settings_of(campaign_named(slug)))
    click.echo(text.encode(), nl=False)  # TOML is UTF-8, whatever the terminal's encoding.
