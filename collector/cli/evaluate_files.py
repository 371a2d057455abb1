"""Scores files against a file, with no database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qc.scoring import reading
from qc.scoring.diarization import TurnErrors, turn_errors
from qc.scoring.edits import Counts, count, rate
from qc.scoring.normalising import normalise
from qc.scoring.reading import Unreadable
from stimuli.text import UNPRINTABLE, decode

MAX_BYTES = 500 * 10**6
Outcome = tuple[dict[str, Any], list[str], list[str]]  # For JSON, for a terminal, and warnings.


def read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(f"{path} is larger than {MAX_BYTES // 10**6} MB.")
        return decode(str(path), path.read_bytes())
    except OSError as error:
        raise Unreadable(f"Cannot read {path}: {error.strerror}.") from error


def compare(reference: Path, hypotheses: Sequence[Path]) -> Outcome:
    text = read(reference)
    is_rttm = reading.is_rttm(reference.name, text)
    parse, score = (reading.turns_in, _turns) if is_rttm else (_normalised, _words)
    truth: Any = parse(str(reference), text)
    systems: list[dict[str, Any]] = []
    notes = []
    for path in hypotheses:
        if reading.is_rttm(path.name, text := read(path)) != is_rttm:
            raise Unreadable(f"Only one of {reference} and {path} is RTTM.")
        guess: Any = parse(str(path), text)
        missing, extra = [k for k in truth if k not in guess], [k for k in guess if k not in truth]
        if missing and len(missing) == len(truth):
            ids = f"{some(missing)}, against {some(extra) or 'none'}"
            raise Unreadable(f"{reference} and {path} have no id in common: {ids}.")
        if not (figures := score(truth, guess)):
            raise Unreadable(f"{reference} has no {'speech' if is_rttm else 'words'} to score.")
        systems.append(figures | {"name": str(path), "missing": missing, "extra": extra})
        if missing:
            notes.append(f"{path}: ids missing, and scored as empty: {some(missing)}.")
        if extra:
            notes.append(f"{path}: ids not in the reference, and not scored: {some(extra)}.")
    rates = ["der"] if is_rttm else ["wer", "cer"]
    rows = [[each["name"], *(percent(each[key]) for key in rates)] for each in systems]
    result = systems[0] if len(systems) == 1 else {"systems": systems}
    return result, table([["System", *map(str.upper, rates)], *rows]), notes


def _normalised(name: str, text: str) -> dict[str, str]:
    return {key: normalise(words) for key, words in reading.texts_in(name, text).items()}


def _words(truth: dict[str, str], guess: dict[str, str]) -> dict[str, Any]:
    each = [count(words, guess.get(key, "")) for key, words in truth.items()]
    total = Counts(*map(sum, zip(*each, strict=True)))
    wer, cer = rate(total.word_errors, total.words), rate(total.character_errors, total.characters)
    return {"wer": wer, "cer": cer, "clips": len(each), **total._asdict()} if total.words else {}


def _turns(truth: dict[str, Any], guess: dict[str, Any]) -> dict[str, Any]:
    each = [turn_errors(turns, guess.get(key, [])) for key, turns in truth.items()]
    total = TurnErrors(*map(sum, zip(*each, strict=True)))
    seconds = {f"{key}_s": round(value, 6) for key, value in total._asdict().items()}
    return {"der": total.der, "clips": len(each), **seconds} if total.speech else {}


def some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - 5:,} more" if len(ids) > 5 else ""
    return ", ".join(each[:80] for each in ids[:5]) + more


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def table(rows: list[list[str]]) -> list[str]:
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows]


def printable(text: str) -> str:
    return UNPRINTABLE.sub("?", text)
