"""Runs quality control on files and folders, with no server or database, as `batao check`."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import click
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table
from rich.text import Text

from collector.cli.check_reports import Checked, Report, check_files
from collector.core import environment
from qc.audio.suffixes import AUDIO_SUFFIXES
from qc.rules import Rules
from qc.weights import ModelUnavailable

if TYPE_CHECKING:
    from qc.speech.pipeline import Plan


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
@click.option(
    "--no-limits",
    is_flag=True,
    help="Check files as imports, not takes: of any length and size, with every voice counted.",
)
@click.option(
    "--deep",
    is_flag=True,
    help="Add transcripts, language, voices, turns and quality, and find changed copies.",
)
@click.option("--language", help="With --deep: the language expected, such as en. Default: detect.")
@click.option(
    "--model",
    "--whisper",
    "whisper",
    metavar="NAME",
    envvar=environment.WHISPER_MODEL_VARIABLE,
    default="",
    help="With --deep: the recogniser, such as a hub name or a trained model's folder.",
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
    rules = Rules().for_imports() if no_limits else Rules()
    files, passed_over = _audio_files(paths, out)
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
        wavs = _prepare_out(out, files)
        with check_files(files, wavs, rules, jobs or os.cpu_count() or 1, plan) as reports, bar:
            for checked in bar.track(reports, len(files), description="Checking"):
                done.append(checked)
                if as_json and not deep:
                    click.echo(json.dumps(asdict(checked.report)))
    except ModelUnavailable as error:
        raise click.ClickException(str(error)) from error
    except BrokenExecutor as error:
        message = "The workers could not start, perhaps for memory: lower --jobs."
        raise click.ClickException(message) from error
    if plan:
        _finish_deep(done, plan, as_json)
    if not as_json:
        _print_table(done)
    if failed := sum(each.report.failed for each in done):
        raise click.ClickException(f"{failed} file(s) could not be opened, checked or written.")


def _audio_files(paths: Iterable[Path], out: Path | None) -> tuple[list[Path], int]:
    """Return the files to check, in order, and how many others the folders held."""
    files, passed_over = [], 0
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [each for each in sorted(path.rglob("*")) if _is_input(each, path, out)]
        audio = [each for each in inside if each.suffix.lower() in AUDIO_SUFFIXES]
        files += audio
        passed_over += len(inside) - len(audio)
    return files, passed_over


def _is_input(file: Path, folder: Path, out: Path | None) -> bool:
    if not file.is_file() or any(part.startswith(".") for part in file.relative_to(folder).parts):
        return False
    # What an earlier run wrote inside the folder would come back as duplicates.
    if out and folder.resolve() in out.resolve().parents:
        return out.resolve() not in file.resolve().parents
    return True


def _prepare_out(out: Path | None, files: list[Path]) -> list[Path] | list[None]:
    """Create the --out folder, and return each file's WAV path, or None for each without one."""
    if out is None:
        return [None] * len(files)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.ClickException(f"Cannot create {out}: {error.strerror}.") from error
    return _wav_paths(files, out)


def _wav_paths(files: list[Path], out: Path) -> list[Path]:
    """Name STEM.wav for each file, or STEM-2.wav and so on where another file has that name."""
    # Names are compared without case, as macOS and Windows compare them.
    stems = {file.stem.casefold() for file in files}
    inputs = {str(file.resolve()).casefold() for file in files}
    taken: set[str] = set()
    wavs = []
    for file in files:
        numbered = (f"{file.stem}-{number}" for number in count(2))
        for stem in chain([file.stem], (each for each in numbered if each.casefold() not in stems)):
            wav = out / f"{stem}.wav"
            if stem.casefold() not in taken and str(wav.resolve()).casefold() not in inputs:
                break
        taken.add(stem.casefold())
        wavs.append(wav)
    return wavs


def _deep_plan(language: str | None, whisper: str) -> "Plan":
    """Choose the models for --deep, and fetch those that are missing."""
    from collector.cli.models import fetch_with_progress
    from qc.speech.pipeline import Plan

    plan = Plan(language, whisper, environment.voice_model())
    fetch_with_progress(plan)
    return plan


def _finish_deep(done: list[Checked], plan: "Plan", as_json: bool) -> None:
    """Number the voices and note the same words, then print any JSON lines.

    A file's `voice` depends on all the others, so no line is printed before the end.
    """
    from collector.cli.check_deep import find_same_words, number_voices

    results = [each.deep for each in done if each.deep]
    number_voices(results, plan)
    for each, repeats in zip(done, find_same_words(results, plan), strict=True):
        if repeats:
            each.report.flags.append("same_words")
    if as_json:
        for each, result in zip(done, results, strict=True):
            click.echo(json.dumps(asdict(each.report) | asdict(result.report)))


def _print_table(checked: list[Checked]) -> None:
    reports = [each.report for each in checked]
    figures = (Column(title, justify="right") for title in ("Length", "Voiced", "Silence"))
    columns = Column("File", overflow="fold"), *figures, Column("Flags", overflow="fold")
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    if checked[0].deep:
        table.add_column("Voice")
        table.add_column("Transcript", overflow="fold")
    for each, report in zip(checked, reports, strict=True):
        remarks = _escaped(_remarks(report), "yellow")
        table.add_row(_escaped(report.file), *_figure_cells(report), remarks, *_deep_cells(each))
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 1_000  # one line a file, for grep
    console.print(table)
    console.print(
        f"\n{len(reports)} checked, {sum(bool(report.flags) for report in reports)} flagged. "
        f"{sum(report.voiced_s for report in reports):,.1f} s voiced "
        f"of {sum(report.duration_s for report in reports):,.1f} s."
    )


def _figure_cells(report: Report) -> tuple[str, str, str]:
    if not report.segments:
        return "", "", ""
    return f"{report.duration_s:.1f} s", f"{report.voiced_s:.1f} s", f"{report.silence_ratio:.0%}"


def _deep_cells(checked: Checked) -> list[Text]:
    if checked.deep is None:
        return []
    deep = checked.deep.report
    voice = (deep.voice, deep.gender, deep.language)
    return [
        _escaped(" ".join(str(it) for it in voice if it is not None)),
        _escaped(deep.transcript),
    ]


def _remarks(report: Report) -> str:
    duplicate = f"duplicate of {report.duplicate_of}"
    flags = ", ".join(duplicate if flag == "duplicate" else flag for flag in report.flags)
    return ": ".join(filter(None, [flags, report.error]))


def _escaped(words: str, style: str = "") -> Text:
    """Return text that prints as it is. File names may hold markup, escapes or stray bytes."""
    return Text("".join(each if each.isprintable() else ascii(each)[1:-1] for each in words), style)
