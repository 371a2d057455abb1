"""`batao check`: the fast lane on files and folders, with no server or database."""

import json
import os
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from collector.cli.check_files import audio_files, wav_paths
from collector.cli.check_reports import checking
from collector.cli.check_table import print_table
from qc.rules import Rules
from qc.weights import ModelUnavailable


@click.command("check")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per file and line.")
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    help="Write each file to this folder as 16 kHz mono STEM.wav.",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), help="Files to check at once. Default: one per core."
)
@click.option("--no-limits", is_flag=True, help="Allow files longer or larger than a take may be.")
def command(
    paths: tuple[Path, ...], as_json: bool, out: Path | None, jobs: int | None, no_limits: bool
) -> None:
    """Measure the speech in audio files and folders, and flag what needs a listen.

    Of two duplicates, the later one is flagged.
    """
    rules = Rules(max_duration_s=None, max_bytes=None) if no_limits else Rules()
    files, passed_over = audio_files(paths, out)
    if passed_over:
        click.echo(f"Passed over {passed_over} file(s) with no audio extension.", err=True)
    if not files:
        raise click.ClickException("Found no audio files.")

    errors = Console(stderr=True)
    # JSON lines on a terminal show progress by themselves, and a bar would draw over them.
    no_bar = not errors.is_terminal or (as_json and Console().is_terminal)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=errors, transient=True, redirect_stdout=False, disable=no_bar)
    done = []
    try:
        wavs = _prepare(out, files)
        with checking(files, wavs, rules, jobs or os.cpu_count() or 1) as reports, bar:
            for report in bar.track(reports, len(files), description="Checking"):
                done.append(report)
                if as_json:
                    click.echo(json.dumps(asdict(report)))
    except ModelUnavailable as error:
        raise click.ClickException(str(error)) from error
    except BrokenExecutor as error:
        raise click.ClickException("A worker died, perhaps for memory: lower --jobs.") from error
    if not as_json:
        print_table(done)
    if failed := sum(report.failed for report in done):
        raise click.ClickException(f"{failed} file(s) could not be opened, checked or written.")


def _prepare(out: Path | None, files: list[Path]) -> list[Path] | list[None]:
    if out is None:
        return [None] * len(files)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.ClickException(f"Cannot create {out}: {error.strerror}.") from error
    return wav_paths(files, out)
