"""Scores files and recognisers against a campaign's text, and keeps neither."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from collector.campaigns import languages
from collector.campaigns.models import Campaign
from collector.cli.score_tables import Outcome, aligned, percent
from collector.core.refusals import Refusal
from collector.transcripts.gold_clips import Passage
from collector.transcripts.scoring import error_counts, figures, model_runs, outputs, references
from collector.transcripts.scoring.figures import Column
from collector.transcripts.scoring.models import Against, Output
from collector.transcripts.scoring.references import Basis
from qc.scoring import texts
from qc.scoring.formats import read_file
from qc.scoring.pairing import first_ids
from qc.weights import ModelUnavailable


def score(
    campaign: Campaign,
    paths: Sequence[Path],
    normaliser: str,
    *,
    against: str | None,
    split: str | None,
    gold: str,
    language: str,
    models: Sequence[str],
    by: Sequence[str],
) -> Outcome:
    """Score the campaign's drafts, these files and these models."""
    gold_set = references.gold_set_named(campaign, gold)
    code = languages.code_of(campaign, language)
    basis = Basis(campaign, against or Against.VERIFIED, split or "", gold_set, normaliser, code)
    known = figures.groupings(campaign)
    if unknown := set(by) - known.keys():
        raise Refusal("unknown", f'--by takes one of {", ".join(known)}, not "{min(unknown)}".')
    if not (basis.is_verified or paths or models):
        raise Refusal("invalid", f"Give a --model or a --hypothesis to score against {basis}.")
    if not (clips := references.passages(basis)):
        raise Refusal("nothing_to_score", references.why_none(basis))
    for model in models:
        references.check_model(basis, model)
    columns, notes, extra = [], [], {}
    for path in paths:
        matched = outputs.match(campaign, texts.parse(str(path), read_file(path)))
        counts = error_counts.count_texts(basis, outputs.texts_for(clips, matched.stretches))
        columns.append(Column(str(path), path.stem, counts))
        unscored = matched.ids.keys() - {clip.recording for clip in clips}
        extra[str(path)] = ids = [*matched.unknown, *(matched.ids[pk] for pk in sorted(unscored))]
        if ids:
            notes.append(f"{path}: ids with no reference here: {first_ids(ids)}.")
    columns += [_model_column(basis, model, clips) for model in models]
    draft = figures.stored_column(error_counts.draft_system(campaign), basis, clips)
    result = figures.compute(basis, clips, [draft, *columns], by)
    for system in result["systems"]:
        system["extra"] = extra.get(system["name"], [])
        del system["worst"]
    notes += [note["text"] for note in result["notes"]]
    if not (result["overall"] and all(column.counts for column in columns)):
        raise Refusal("nothing_shared", " ".join(["No clip has every system's text.", *notes]))
    return result, _table(result), notes


def _model_column(basis: Basis, model: str, clips: list[Passage]) -> Column:
    console, heard = Console(stderr=True), {}
    starts = range(0, len(clips), model_runs.BATCH)
    try:
        for at in track(starts, "Transcribing", console=console, disable=not console.is_terminal):
            batch = clips[at : at + model_runs.BATCH]
            heard.update(model_runs.transcribe(basis.campaign, model, batch, lambda: None, not at))
    except ModelUnavailable as error:
        raise Refusal("model", str(error)) from error
    written = {clip: each.text for clip, each in heard.items() if each.fault != Output.BARRED}
    return Column(model, model, error_counts.count_texts(basis, written), heard=heard)


def _table(result: dict[str, Any]) -> list[str]:
    rows = [["Group", "System", "Clips", "Speakers", "WER (95% interval)", "CER (95% interval)"]]
    for group in result["overall"], *(g for each in result["by"].values() for g in each):
        for system, cell in zip(result["systems"], group["scores"], strict=True):
            sizes = f"{group['clips']:,}", f"{group['speakers']:,}"
            rates = _with_interval(cell, "wer"), _with_interval(cell, "cer")
            rows.append([group["name"], system["name"], *sizes, *rates])
    lines = aligned(rows)
    if turns := result["turns"]:
        lines.append(f"DER of the machine's turns: {_with_interval(turns, 'der')}")
    return lines + [
        f"Real-time factor of {each['name']}: {each['real_time_factor']:.3g}"
        for each in result["systems"]
        if each["real_time_factor"]
    ]


def _with_interval(cell: dict[str, Any], key: str) -> str:
    bounds = cell[f"{key}_interval"]
    return percent(cell[key]) + (f" ({' to '.join(map(percent, bounds))})" if bounds else "")
