"""`batao check`: quality control on files and folders, with no server or database."""

import json
import os
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from collector.cli.check_files import audio_files, wav_paths
from collector.cli.check_reports import Checked, checking
from collector.cli.check_table import print_table
from qc.rules import Rules
from qc.weights import ModelUnavailable

if TYPE_CHECKING:
    from qc.speech.listening import Plan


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
@click.option("--deep", is_flag=True, help="Add transcripts, language, voices, turns and quality.")
@click.option("--language", help="With --deep: the language expected, such as en. Default: detect.")
@click.option(
    "--whisper", envvar="BATAO_WHISPER_MODEL", default="", help="With --deep: a hub name or folder."
)
def command(
    paths: tuple[Path, ...],
    as_json: bool,
    out: Path | None,
    jobs: int | None,
    no_limits: bool,
    deep: bool,
    language: str | None,
    whisper: str,
) -> None:
    """Measure the speech in audio files and folders, and flag what needs a listen.

    Of two duplicates, the later one is flagged.
    """
    rules = Rules().unlimited() if no_limits else Rules()
    files, passed_over = audio_files(paths, out)
    if passed_over:
        click.echo(f"Passed over {passed_over} file(s) with no audio extension.", err=True)
    if not files:
        raise click.ClickException("Found no audio files.")

    plan = _deep_plan(language, whisper) if deep else None
    errors = Console(stderr=True)
    # JSON lines on a terminal show progress by themselves, and a bar would draw over them.
    no_bar = not errors.is_terminal or (as_json and not deep and Console().is_terminal)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=errors, transient=True, redirect_stdout=False, disable=no_bar)
    done = []
    try:
        wavs = _prepare(out, files)
        with checking(files, wavs, rules, jobs or os.cpu_count() or 1, plan) as reports, bar:
            for checked in bar.track(reports, len(files), description="Checking"):
                done.append(checked)
                if as_json and not deep:
                    click.echo(json.dumps(asdict(checked.report)))
    except ModelUnavailable as error:
        raise click.ClickException(str(error)) from error
    except BrokenExecutor as error:
        raise click.ClickException("A worker died, perhaps for memory: lower --jobs.") from error
    if plan:
        _finish_deep(done, plan, as_json)
    if not as_json:
        print_table(done)
    if failed := sum(each.report.failed for each in done):
        raise click.ClickException(f"{failed} file(s) could not be opened, checked or written.")


def _deep_plan(language: str | None, whisper: str) -> "Plan":
    from collector.cli.models import fetch_with_progress
    from qc.speech.listening import Plan

    plan = Plan(language, whisper, os.environ.get("BATAO_VOICE_MODEL", ""))
    fetch_with_progress(plan)
    return plan


def _finish_deep(done: list[Checked], plan: "Plan", as_json: bool) -> None:
    """A file's `voice` depends on all the others, so no line is printed before the end."""
    from collector.cli.check_deep import name_voices

    listened = [each.listened for each in done if each.listened]
    name_voices(listened, plan)
    if as_json:
        for each, heard in zip(done, listened, strict=True):
            click.echo(json.dumps(asdict(each.report) | asdict(heard.deep)))


def _prepare(out: Path | None, files: list[Path]) -> list[Path] | list[None]:
    if out is None:
        return [None] * len(files)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.ClickException(f"Cannot create {out}: {error.strerror}.") from error
    return wav_paths(files, out)
