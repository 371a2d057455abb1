"""Prints error rates, as `batao evaluate`.

It scores files against a reference file, with no database and without loading Django.
`evaluate_campaign` scores against a campaign's text.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from collector.cli.score_tables import Outcome, aligned, percent
from collector.cli.terminal import echo, printable
from collector.core.refusals import Refusal
from qc.files import InputError
from qc.files.text import decode
from qc.scoring import formats, pairing, texts
from qc.scoring.diarization import TurnErrors, turn_errors
from qc.scoring.edits import Counts, count, rate
from qc.scoring.formats import Unreadable, read_file
from qc.scoring.normalisation import DEFAULT, NORMALISERS, caution
from qc.scoring.pairing import first_ids

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("evaluate")
@click.option("--reference", type=FILE, help='"id text" lines, CSV, a manifest, trn, STM or RTTM.')
@click.option("--hypothesis", "hypotheses", type=FILE, multiple=True, help="Repeatable.")
@click.option("--by-line", is_flag=True, help="The files have no ids: pair their lines in order.")
@click.option(
    "--normaliser",
    type=click.Choice(list(NORMALISERS)),
    default=DEFAULT,
    show_default=True,
    help="How both sides are spelt before they are compared.",
)
@click.option("--campaign", metavar="SLUG", help="Use its text as the reference.")
@click.option(
    "--against",
    type=click.Choice(["verified", "imported", "captions"]),
    help="Which of the campaign's texts.  [default: verified]",
)
@click.option("--split", type=click.Choice(["train", "dev", "test"]), help="Only its speakers.")
@click.option("--gold", metavar="NAME", default="", help="Only this gold set of the campaign.")
@click.option("--language", metavar="CODE", default="", help="Only this one of its languages.")
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="Any recogniser, such as trained-1, a hub name or a folder. Repeatable.",
)
@click.option(
    "--by", metavar="KEY", multiple=True, help="duration, spoken-language, or a profile key."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    reference: Path | None,
    hypotheses: tuple[Path, ...],
    by_line: bool,
    normaliser: str,
    campaign: str | None,
    as_json: bool,
    **of_campaign: Any,
) -> None:
    """Score transcripts (WER and CER) or speaker turns (DER)."""
    if bool(reference) == bool(campaign):
        raise click.UsageError("Give either --reference FILE or --campaign SLUG.")
    if reference and any(of_campaign.values()):
        raise click.UsageError(
            "--against, --split, --gold, --language, --model and --by need --campaign."
        )
    if reference and not hypotheses:
        raise click.UsageError("Give --hypothesis FILE.")
    if campaign and by_line:
        raise click.UsageError("--by-line needs --reference. A campaign's clips go by their ids.")
    try:
        if reference:
            result, lines, notes = _score_files(reference, hypotheses, normaliser, by_line)
        else:
            from collector.cli.database import campaign_named, open_database

            open_database()
            from collector.cli.evaluate_campaign import score

            scored = campaign_named(str(campaign))
            result, lines, notes = score(scored, hypotheses, normaliser, **of_campaign)
    except (InputError, Refusal, Unreadable) as error:
        raise click.ClickException(printable(error)) from error
    click.echo(json.dumps(result) if as_json else "\n".join(map(printable, lines)))
    for note in notes:
        echo(note, err=True)


def _score_files(
    reference: Path, hypotheses: Sequence[Path], normaliser: str, by_line: bool
) -> Outcome:
    """Score each file against the reference: words and characters, or turns if they are RTTM."""
    data = read_file(reference)
    if not reference.name.lower().endswith(texts.WORKBOOKS) and formats.is_rttm(
        reference.name, text := decode(str(reference), data)
    ):
        truth = formats.parse_rttm(str(reference), text)
        systems = [_score_turns(reference, truth, path) for path in hypotheses]
        rates, notes = ["der"], []
    else:
        said = texts.parse(str(reference), data, is_reference=True, by_line=by_line)
        systems = [_score_words(said, path, normaliser, by_line) for path in hypotheses]
        rates = ["wer", "cer"]
        notes = list(dict.fromkeys(note for each in systems for note in each["warnings"]))
    for each in systems:
        for key, what in [
            ("missing", "ids missing, and scored as empty"),
            ("extra", "ids not in the reference, and not scored"),
        ]:
            notes += [f"{each['name']}: {what}: {first_ids(each[key])}."] * bool(each[key])
    rows = [[each["name"], *(percent(each[key]) for key in rates)] for each in systems]
    result = systems[0] if len(systems) == 1 else {"systems": systems}
    return result, aligned([["System", *map(str.upper, rates)], *rows]), notes


def _score_words(said: texts.Texts, path: Path, normaliser: str, by_line: bool) -> dict[str, Any]:
    """Return a file's WER, CER and their counts."""
    written = texts.parse(str(path), read_file(path), by_line=by_line)
    paired = (pairing.by_line if by_line else pairing.by_id)(said, written)
    apply = NORMALISERS[normaliser].apply
    each = [count(apply(words), apply(guess)) for words, guess in paired.pairs]
    if not any(counts.words for counts in each):
        advice = f" {texts.WITHOUT_IDS}." if said.ids_may_be_words else ""
        raise Unreadable(f"{said.name} has no words to score.{advice}")
    total = Counts(*map(sum, zip(*each, strict=True)))
    unsuited = caution(normaliser, (words for words, _guess in paired.pairs))
    is_empty = not any(guess for _words, guess in paired.pairs)
    return {
        "wer": rate(total.word_errors, total.words),
        "cer": rate(total.character_errors, total.characters),
        "clips": len(each),
        **total._asdict(),
        "name": str(path),
        "normaliser": normaliser,
        "missing": paired.missing,
        "extra": paired.extra,
        "warnings": list(
            filter(None, [paired.warning, unsuited, f"{path} has no words." * is_empty])
        ),
    }


def _score_turns(reference: Path, truth: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return a file's DER and its seconds."""
    if not formats.is_rttm(path.name, text := decode(str(path), read_file(path))):
        raise Unreadable(f"Only one of {reference} and {path} is RTTM.")
    guess = formats.parse_rttm(str(path), text)
    missing, extra = [k for k in truth if k not in guess], [k for k in guess if k not in truth]
    if missing and len(missing) == len(truth):
        ids = f"{first_ids(missing)}, against {first_ids(extra) or 'none'}"
        raise Unreadable(f"{reference} and {path} have no id in common: {ids}.")
    each = [turn_errors(turns, guess.get(key, [])) for key, turns in truth.items()]
    if not any(errors.speech for errors in each):
        raise Unreadable(f"{reference} has no speech to score.")
    total = TurnErrors(*map(sum, zip(*each, strict=True)))
    seconds = {f"{key}_s": round(value, 6) for key, value in total._asdict().items()}
    ids_of = {"name": str(path), "missing": missing, "extra": extra}
    return {"der": total.der, "clips": len(each), **seconds, **ids_of}
