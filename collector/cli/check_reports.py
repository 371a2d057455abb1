"""Checks files on several cores and reports on each, in the order given."""

import signal
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import repeat
from pathlib import Path

from qc.audio.analysis import analyse, warm_up
from qc.audio.decode import Refused
from qc.audio.fingerprint import Fingerprint
from qc.audio.segmentation import Span
from qc.audio.wav import wav_bytes
from qc.duplicates import MemoryIndex
from qc.rules import Rules, findings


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
    wav: str | None = None


Checked = tuple[Report, Fingerprint | None]


@contextmanager
def checking(
    files: list[Path], wavs: Sequence[Path | None], rules: Rules, jobs: int
) -> Iterator[Iterator[Report]]:
    warm_up()  # one download, rather than one in each worker
    workers = min(jobs, len(files))
    if workers == 1:
        yield _with_duplicates(map(_check, files, wavs, repeat(rules)))
        return
    # Ctrl-C reaches every process, but only this one should answer it.
    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield _with_duplicates(pool.map(_check, files, wavs, repeat(rules)))
    finally:
        pool.shutdown(cancel_futures=True)


def _check(file: Path, wav: Path | None, rules: Rules) -> Checked:
    try:
        analysis = analyse(file, rules)
    except Refused as refusal:
        return Report(str(file), flags=[refusal.flag], error=str(refusal)), None
    except OSError as error:
        reason = f"Cannot read the file: {error.strerror or error}"
        return Report(str(file), flags=["unreadable"], error=reason, failed=True), None
    except Exception as error:  # one file must not cost the reports on all the others
        reason = f"Cannot check the file: {error!r}"
        return Report(str(file), flags=["unreadable"], error=reason, failed=True), None
    flags = [finding.name for finding in findings(analysis.measurements, rules)]
    measured = asdict(analysis.measurements)
    report = Report(str(file), segments=analysis.segments, flags=flags, **measured)
    if wav:
        try:
            wav.write_bytes(wav_bytes(analysis.samples))
            report.wav = str(wav)
        except OSError as error:
            report.error, report.failed = f"Cannot write {wav}: {error.strerror}", True
    return report, analysis.fingerprint


def _with_duplicates(checked: Iterable[Checked]) -> Iterator[Report]:
    index = MemoryIndex()
    for report, fingerprint in checked:
        if fingerprint:
            report.duplicate_of = index.original_of(fingerprint)
            index.add(report.file, fingerprint)
        if report.duplicate_of:
            report.flags.append("duplicate")
        yield report
