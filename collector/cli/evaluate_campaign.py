"""Scores files and Whisper models against a campaign. Neither is kept."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import track

from collector.cli.database import campaign_named, open_database
from collector.cli.evaluate_files import Outcome, percent, read, some, table
from collector.refusals import Refusal
from qc.weights import ModelUnavailable

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign


def compare(
    slug: str, gold: str, models: Sequence[str], paths: Sequence[Path], by: Sequence[str]
) -> Outcome:
    open_database()
    from collector.transcripts.scoring import counting, figures, outputs, references

    campaign = campaign_named(slug)
    verified = references.verified(campaign, references.gold_named(campaign, gold))
    known = figures.groupings(campaign)
    if unknown := set(by) - known.keys():
        raise Refusal("unknown", f'--by takes one of {", ".join(known)}, not "{min(unknown)}".')
    pks = list(verified.values_list("pk", flat=True))
    if not pks:
        raise Refusal("nothing_verified", "There are no verified transcripts to score against.")
    columns, notes, extra = [], [], {}
    for path in paths:
        texts, extra[str(path)] = outputs.by_recording(str(path), read(path), set(pks))
        columns.append(figures.Column(str(path), path.stem, counting.of_texts(verified, texts)))
        if extra[str(path)]:
            notes.append(f"{path}: ids with no verified text here: {some(extra[str(path)])}.")
    for model in models:
        counts = counting.of_texts(verified, _heard(campaign, model, pks))
        columns.append(figures.Column(model, model, counts))
    draft = counting.draft_of(campaign)
    counting.recount(draft, verified)
    result = figures.of(campaign, verified, [figures.stored(draft, verified), *columns], by)
    for system in result["systems"]:
        name, system["extra"] = system["name"], extra.get(system["name"], [])
        del system["worst"]
        if system["missing"]:
            notes.append(f"{name}: no text for {system['missing']:,} verified recordings.")
        if system["drafted"]:
            notes.append(f"{name} drafted {system['drafted']:,} references, which flatters it.")
    if not result["overall"]:
        raise Refusal("nothing_shared", " ".join(["No recording has every system's text.", *notes]))
    return result, _lines(result), notes


def _heard(campaign: "Campaign", model: str, pks: list[int]) -> dict[int, str]:
    from collector.transcripts.scoring.hearing import BATCH, hear

    console, texts = Console(stderr=True), {}
    starts = range(0, len(pks), BATCH)
    try:
        for at in track(starts, "Transcribing", console=console, disable=not console.is_terminal):
            texts.update(hear(campaign, model, pks[at : at + BATCH], lambda: None))
    except ModelUnavailable as error:
        raise Refusal("model", str(error)) from error
    return texts


def _lines(result: dict[str, Any]) -> list[str]:
    rows = [["Group", "System", "Clips", "Speakers", "WER (95% interval)", "CER (95% interval)"]]
    for group in result["overall"], *(g for each in result["by"].values() for g in each):
        for system, cell in zip(result["systems"], group["scores"], strict=True):
            sizes = f"{group['clips']:,}", f"{group['speakers']:,}"
            rows.append(
                [group["name"], system["name"], *sizes, _rate(cell, "wer"), _rate(cell, "cer")]
            )
    turns = result["turns"]
    return table(rows) + ([f"DER of the machine's turns: {_rate(turns, 'der')}"] if turns else [])


def _rate(cell: dict[str, Any], key: str) -> str:
    bounds = cell[f"{key}_interval"]
    return percent(cell[key]) + (f" ({' to '.join(map(percent, bounds))})" if bounds else "")
