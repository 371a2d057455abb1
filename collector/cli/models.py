"""Downloads the models now, so that Batao works offline afterwards, as `batao models fetch`."""

import click
from rich.console import Console
from rich.progress import DownloadColumn, Progress, TaskID

from collector.core.environment import VOICE_MODEL_VARIABLE, WHISPER_MODEL_VARIABLE
from qc.audio.analysis import warm_up
from qc.speech.pipeline import Plan, prepare
from qc.weights import ModelUnavailable, models_dir


@click.group("models")
def command() -> None:
    """Manage model files."""


@command.command()
@click.option(
    "--whisper", envvar=WHISPER_MODEL_VARIABLE, default="", help="A hub name or a folder."
)
@click.option("--voice", envvar=VOICE_MODEL_VARIABLE, default="", help="An ONNX speaker model.")
def fetch(whisper: str, voice: str) -> None:
    """Download every model that the checks need, once."""
    plan = Plan(speech_model=whisper, voice_model=voice)
    fetch_with_progress(plan)
    click.echo(
        f"Ready in {models_dir()}: {plan.recogniser}, {plan.speaker_model} and the small models."
    )


def fetch_with_progress(plan: Plan) -> None:
    """Download whichever of the plan's models are missing, with a bar for each."""
    errors, tasks = Console(stderr=True), dict[str, TaskID]()
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:

        def show(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = bar.add_task("Downloading")
                errors.print(f"Fetching {name}", markup=False, highlight=False)
            bar.update(tasks[name], completed=done, total=total or None, visible=done != total)

        try:
            warm_up()
            prepare(plan, show)
        except ModelUnavailable as error:
            raise click.ClickException(str(error)) from error
