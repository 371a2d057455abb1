"""`batao evaluate`: error rates against a reference file, or a campaign's verified transcripts."""

import json
from pathlib import Path

import click

from collector.cli import evaluate_files
from collector.refusals import Refusal
from qc.scoring.reading import Unreadable
from stimuli.report import InputError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("evaluate")
@click.option("--reference", type=FILE, help='Lines of "id text", or RTTM.')
@click.option("--hypothesis", "hypotheses", type=FILE, multiple=True, help="Repeatable.")
@click.option("--campaign", metavar="SLUG", help="Use its verified transcripts as the reference.")
@click.option("--gold", metavar="NAME", default="", help="Only this gold set of the campaign.")
@click.option(
    "--model", "models", metavar="WHISPER", multiple=True, help="A hub name or folder. Repeatable."
)
@click.option("--by", metavar="KEY", multiple=True, help="duration, or a profile question's key.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    reference: Path | None,
    hypotheses: tuple[Path, ...],
    campaign: str | None,
    gold: str,
    models: tuple[str, ...],
    by: tuple[str, ...],
    as_json: bool,
) -> None:
    """Score transcripts (WER and CER) or speaker turns (DER)."""
    if bool(reference) == bool(campaign):
        raise click.UsageError("Give either --reference FILE or --campaign SLUG.")
    if reference and (gold or models or by):
        raise click.UsageError("--gold, --model and --by need --campaign.")
    if reference and not hypotheses:
        raise click.UsageError("Give --hypothesis FILE.")
    try:
        if reference:
            result, lines, notes = evaluate_files.compare(reference, hypotheses)
        else:
            from collector.cli import evaluate_campaign

            result, lines, notes = evaluate_campaign.compare(
                str(campaign), gold, models, hypotheses, by
            )
    except (InputError, Refusal, Unreadable) as error:
        raise click.ClickException(evaluate_files.printable(str(error))) from error
    click.echo(json.dumps(result) if as_json else "\n".join(map(evaluate_files.printable, lines)))
    for note in notes:
        click.echo(evaluate_files.printable(note), err=True)
