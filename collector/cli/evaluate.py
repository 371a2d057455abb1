"""Prints error rates, as `batao evaluate`.

It scores files against a reference file, with no database and without loading Django. Or it scores
files and Whisper models against a campaign's verified transcripts, and keeps neither.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collector.cli.terminal import echo, printable
from collector.core.refusals import Refusal
from qc.files import InputError
from qc.files.text import decode
from qc.scoring import formats
from qc.scoring.diarization import TurnErrors, turn_errors
from qc.scoring.edits import Counts, count, rate
from qc.scoring.formats import Unreadable
from qc.scoring.normalisation import normalise

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign

MAX_BYTES = 500 * 10**6
Outcome = tuple[dict[str, Any], list[str], list[str]]  # For JSON, for a terminal, and warnings.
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
            result, lines, notes = _score_files(reference, hypotheses)
        else:
            result, lines, notes = _score_campaign(str(campaign), gold, models, hypotheses, by)
    except (InputError, Refusal, Unreadable) as error:
        raise click.ClickException(printable(error)) from error
    click.echo(json.dumps(result) if as_json else "\n".join(map(printable, lines)))
    for note in notes:
        echo(note, err=True)


def _score_files(reference: Path, hypotheses: Sequence[Path]) -> Outcome:
    """Score each file against the reference: words and characters, or turns if they are RTTM."""
    text = _read_text(reference)
    is_rttm = formats.is_rttm(reference.name, text)
    parse, score = (
        (formats.parse_rttm, _turn_figures) if is_rttm else (_normalised_texts, _word_figures)
    )
    truth: Any = parse(str(reference), text)
    systems: list[dict[str, Any]] = []
    notes = []
    for path in hypotheses:
        if formats.is_rttm(path.name, text := _read_text(path)) != is_rttm:
            raise Unreadable(f"Only one of {reference} and {path} is RTTM.")
        guess: Any = parse(str(path), text)
        missing, extra = [k for k in truth if k not in guess], [k for k in guess if k not in truth]
        if missing and len(missing) == len(truth):
            ids = f"{_first_ids(missing)}, against {_first_ids(extra) or 'none'}"
            raise Unreadable(f"{reference} and {path} have no id in common: {ids}.")
        if not (figures := score(truth, guess)):
            raise Unreadable(f"{reference} has no {'speech' if is_rttm else 'words'} to score.")
        systems.append(figures | {"name": str(path), "missing": missing, "extra": extra})
        if missing:
            notes.append(f"{path}: ids missing, and scored as empty: {_first_ids(missing)}.")
        if extra:
            notes.append(f"{path}: ids not in the reference, and not scored: {_first_ids(extra)}.")
    rates = ["der"] if is_rttm else ["wer", "cer"]
    rows = [[each["name"], *(_percent(each[key]) for key in rates)] for each in systems]
    result = systems[0] if len(systems) == 1 else {"systems": systems}
    return result, _aligned([["System", *map(str.upper, rates)], *rows]), notes


def _normalised_texts(name: str, text: str) -> dict[str, str]:
    return {key: normalise(words) for key, words in formats.parse_texts(name, text).items()}


def _word_figures(truth: dict[str, str], guess: dict[str, str]) -> dict[str, Any]:
    """Return WER, CER and their counts, or nothing if the reference has no words."""
    each = [count(words, guess.get(key, "")) for key, words in truth.items()]
    total = Counts(*map(sum, zip(*each, strict=True)))
    wer, cer = rate(total.word_errors, total.words), rate(total.character_errors, total.characters)
    return {"wer": wer, "cer": cer, "clips": len(each), **total._asdict()} if total.words else {}


def _turn_figures(truth: dict[str, Any], guess: dict[str, Any]) -> dict[str, Any]:
    """Return DER and its seconds, or nothing if the reference has no speech."""
    each = [turn_errors(turns, guess.get(key, [])) for key, turns in truth.items()]
    total = TurnErrors(*map(sum, zip(*each, strict=True)))
    seconds = {f"{key}_s": round(value, 6) for key, value in total._asdict().items()}
    return {"der": total.der, "clips": len(each), **seconds} if total.speech else {}


def _score_campaign(
    slug: str, gold: str, models: Sequence[str], paths: Sequence[Path], by: Sequence[str]
) -> Outcome:
    """Score the campaign's drafts, these files and these models against its verified text."""
    from collector.cli.database import campaign_named, open_database

    open_database()
    from collector.transcripts.scoring import error_counts, figures, references

    campaign = campaign_named(slug)
    verified = references.verified(campaign, references.gold_set_named(campaign, gold))
    known = figures.groupings(campaign)
    if unknown := set(by) - known.keys():
        raise Refusal("unknown", f'--by takes one of {", ".join(known)}, not "{min(unknown)}".')
    pks = list(verified.values_list("pk", flat=True))
    if not pks:
        raise Refusal("nothing_verified", "There are no verified transcripts to score against.")
    columns, notes, extra = [], [], {}
    for path in paths:
        texts, extra[str(path)] = references.texts_by_recording(
            str(path), _read_text(path), set(pks)
        )
        columns.append(
            figures.Column(str(path), path.stem, error_counts.count_texts(verified, texts))
        )
        if extra[str(path)]:
            notes.append(f"{path}: ids with no verified text here: {_first_ids(extra[str(path)])}.")
    for model in models:
        counts = error_counts.count_texts(verified, _transcribe(campaign, model, pks))
        columns.append(figures.Column(model, model, counts))
    draft = error_counts.draft_system(campaign)
    error_counts.recount(draft, verified)
    result = figures.compute(
        campaign, verified, [figures.stored_column(draft, verified), *columns], by
    )
    for system in result["systems"]:
        name, system["extra"] = system["name"], extra.get(system["name"], [])
        del system["worst"]
        if system["missing"]:
            notes.append(f"{name}: no text for {system['missing']:,} verified recordings.")
        if system["drafted"]:
            notes.append(f"{name} drafted {system['drafted']:,} references, which flatters it.")
    if not result["overall"]:
        raise Refusal("nothing_shared", " ".join(["No recording has every system's text.", *notes]))
    return result, _campaign_table(result), notes


def _transcribe(campaign: "Campaign", model: str, pks: list[int]) -> dict[int, str]:
    """Return a model's text for each of these transcripts' recordings."""
    from rich.console import Console
    from rich.progress import track

    from collector.transcripts.scoring.systems import BATCH, transcribe_recordings
    from qc.weights import ModelUnavailable

    console, texts = Console(stderr=True), {}
    starts = range(0, len(pks), BATCH)
    try:
        for at in track(starts, "Transcribing", console=console, disable=not console.is_terminal):
            texts.update(transcribe_recordings(campaign, model, pks[at : at + BATCH], lambda: None))
    except ModelUnavailable as error:
        raise Refusal("model", str(error)) from error
    return texts


def _campaign_table(result: dict[str, Any]) -> list[str]:
    rows = [["Group", "System", "Clips", "Speakers", "WER (95% interval)", "CER (95% interval)"]]
    for group in result["overall"], *(g for each in result["by"].values() for g in each):
        for system, cell in zip(result["systems"], group["scores"], strict=True):
            sizes = f"{group['clips']:,}", f"{group['speakers']:,}"
            rows.append(
                [
                    group["name"],
                    system["name"],
                    *sizes,
                    _rate_with_interval(cell, "wer"),
                    _rate_with_interval(cell, "cer"),
                ]
            )
    turns = result["turns"]
    return _aligned(rows) + (
        [f"DER of the machine's turns: {_rate_with_interval(turns, 'der')}"] if turns else []
    )


def _rate_with_interval(cell: dict[str, Any], key: str) -> str:
    bounds = cell[f"{key}_interval"]
    return _percent(cell[key]) + (f" ({' to '.join(map(_percent, bounds))})" if bounds else "")


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(f"{path} is larger than {MAX_BYTES // 10**6} MB.")
        return decode(str(path), path.read_bytes())
    except OSError as error:
        raise Unreadable(f"Cannot read {path}: {error.strerror}.") from error


def _first_ids(ids: Sequence[str]) -> str:
    """Name the first five ids, and count the rest."""
    more = f" and {len(ids) - 5:,} more" if len(ids) > 5 else ""
    return ", ".join(each[:80] for each in ids[:5]) + more


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def _aligned(rows: list[list[str]]) -> list[str]:
    """Lay out rows as lines, with the first column to the left and the others to the right."""
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows]
