"""Checks files on several cores and reports on each, in the order given."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from collector.core.parallel import CRASHED, in_processes
from qc.audio.analysis import analyse, warm_up
from qc.audio.decode import Refused
from qc.audio.fingerprint import Fingerprint
from qc.audio.rhythm import Rhythm
from qc.audio.samples import Clip
from qc.audio.segmentation import Span
from qc.audio.spool import WavFile
from qc.duplicates import MemoryIndex, MemoryRhythmIndex
from qc.rules import Rules, findings
from qc.weights import ModelUnavailable

if TYPE_CHECKING:  # The deep lane's libraries load only with --deep.
    from collector.cli.check_deep import DeepResult
    from qc.speech.pipeline import Plan

DEEP_BATCH = 8


@dataclass
class Report:
    """One line of `batao check --json`."""

    file: str
    duration_s: float = 0.0
    voiced_s: float = 0.0
    silence_ratio: float = 1.0
    speech: list[list[float]] = field(default_factory=list)
    segments: list[Span] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    duplicate_of: str | None = None
    error: str | None = None
    failed: bool = False  # the error lies with this machine or with Batao, not with the audio
    peak_db: float | None = None
    speech_db: float | None = None
    snr_db: float | None = None
    clipped_ratio: float = 0.0
    background_s: float = 0.0
    pitched_ratio: float | None = None
    wav: str | None = None


@dataclass
class Checked:
    """A file's report, and what the later steps need of its audio."""

    report: Report
    fingerprint: Fingerprint | None = None
    clip: Clip | None = None
    rhythm_spans: list[list[float]] = field(default_factory=list)
    rhythm: Rhythm | None = None  # only with --deep
    deep: "DeepResult | None" = None


@contextmanager
def check_files(
    files: list[Path], wavs: Sequence[Path | None], rules: Rules, jobs: int, plan: "Plan | None"
) -> Iterator[Iterator[Checked]]:
    """Check the files on `jobs` processes, and give the results as they come, in order."""
    warm_up()  # one download, rather than one in each worker
    size = min(DEEP_BATCH, -(-len(files) // jobs)) if plan else 1
    tasks = list(zip(files, wavs, strict=True))
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    work, crashed = partial(_check_batch, rules=rules, plan=plan), partial(_crashed, plan=plan)
    with in_processes(work, batches, jobs, crashed) as checked:
        yield _with_duplicates(chain.from_iterable(checked))


def _check_batch(
    batch: list[tuple[Path, Path | None]], rules: Rules, plan: "Plan | None"
) -> list[Checked]:
    checked = [_check_file(file, wav, rules) for file, wav in batch]
    if plan:
        _add_deep_results(checked, plan)
    for each in checked:
        if plan and each.clip:
            each.rhythm = Rhythm.of(Clip(each.clip.samples, each.rhythm_spans))
        each.clip = None  # too large to send back
    return checked


def _crashed(task: tuple[Path, Path | None], plan: "Plan | None") -> list[Checked]:
    checked = [Checked(Report(str(task[0]), flags=["unreadable"], error=CRASHED, failed=True))]
    if plan:
        from collector.cli.check_deep import DeepResult

        checked[0].deep = DeepResult()
    return checked


def _check_file(file: Path, wav: Path | None, rules: Rules) -> Checked:
    try:
        analysis = analyse(file, rules)
    except Refused as refusal:
        return Checked(Report(str(file), flags=[refusal.flag], error=str(refusal)))
    except OSError as error:
        reason = f"Cannot read the file: {error.strerror or error}"
        return Checked(Report(str(file), flags=["unreadable"], error=reason, failed=True))
    except Exception as error:  # one file must not cost the reports on all the others
        reason = f"Cannot check the file: {error!r}"
        return Checked(Report(str(file), flags=["unreadable"], error=reason, failed=True))
    flags = [finding.name for finding in findings(analysis.measurements, rules)]
    measured = asdict(analysis.measurements)
    report = Report(str(file), segments=analysis.segments, flags=flags, **measured)
    if wav:
        try:
            with wav.open("wb") as out:
                shutil.copyfileobj(WavFile(analysis.samples), out)
            report.wav = str(wav)
        except OSError as error:
            report.error, report.failed = f"Cannot write {wav}: {error.strerror}", True
    clip = Clip(analysis.samples, analysis.measurements.speech)
    return Checked(report, analysis.fingerprint, clip, analysis.measurements.rhythm_spans)


def _add_deep_results(checked: list[Checked], plan: "Plan") -> None:
    """Run the models on a batch. If that fails, run them on each file alone."""
    from collector.cli.check_deep import DeepResult, run_deep_checks

    try:
        results = iter(run_deep_checks([each.clip for each in checked if each.clip], plan))
    except ModelUnavailable:
        raise
    except Exception as error:  # one file must not cost the reports on all the others
        for each in checked:
            if len(checked) > 1:
                _add_deep_results([each], plan)
            else:
                each.deep = DeepResult()
                each.report.error, each.report.failed = f"Cannot listen: {error!r}", True
        return
    for each in checked:
        each.deep = next(results) if each.clip else DeepResult()
        each.report.flags += each.deep.flags


def _with_duplicates(checked: Iterable[Checked]) -> Iterator[Checked]:
    """Flag each file that repeats an earlier one."""
    index, rhythms = MemoryIndex(), MemoryRhythmIndex()
    for each in checked:
        report, fingerprint = each.report, each.fingerprint
        if fingerprint:
            report.duplicate_of = index.original_of(fingerprint)
            index.add(report.file, fingerprint)
        if each.rhythm:
            report.duplicate_of = report.duplicate_of or rhythms.original_of(each.rhythm)
            rhythms.add(report.file, each.rhythm)
            each.rhythm = None  # too large to keep for every file
        if report.duplicate_of:
            report.flags.append("duplicate")
        yield each
