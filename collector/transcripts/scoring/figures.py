"""Adds up the counts of the clips that every system has, overall and by group."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from collector.campaigns.models import Campaign
from collector.transcripts import strata
from collector.transcripts.scoring.models import Score, System
from collector.transcripts.scoring.references import Transcripts
from qc.scoring.diarization import TurnErrors
from qc.scoring.edits import rate
from qc.scoring.intervals import intervals

DURATION, WORST = "duration", 10


class Column(NamedTuple):
    """One system's error counts."""

    name: str
    model: str
    counts: Mapping[int, Sequence[int]]  # edits.Counts, by recording.


class Clip(NamedTuple):
    speaker: int
    duration_ms: int
    drafter: str
    has_personal: bool


def groupings(campaign: Campaign) -> dict[str, str]:
    """Return the label of each key that scores can be broken down by."""
    return {DURATION: "Duration"} | strata.dimensions(campaign)


def stored_column(system: System, transcripts: Transcripts) -> Column:
    """Return the system's stored counts for these transcripts."""
    scores = system.scores.filter(transcript__in=transcripts, counts__isnull=False)
    counts: Any = dict(scores.values_list("transcript", "counts").iterator())
    return Column(system.name, system.model or system.name, counts)


def compute(
    campaign: Campaign, transcripts: Transcripts, columns: list[Column], by: Iterable[str]
) -> dict[str, Any]:
    """Return each system's error rates, overall and by each key in `by`.

    The first column is the draft. It is left out unless it drafted every shared clip.
    """
    clips = _clips(transcripts)
    draft, *others = columns
    pks = sorted(set(clips).intersection(*(each.counts for each in others or [draft])))
    undrafted = sum(pk not in draft.counts for pk in pks)
    columns = others if undrafted else columns
    speakers = np.array([clips[pk].speaker for pk in pks])
    counts = np.array([[each.counts[pk] for each in columns] for pk in pks])
    grouped = {}
    for key in by if pks else ():
        places = _quartiles(pks, clips) if key == DURATION else _groups(campaign, pks, key)
        grouped[key] = [_row(name, speakers[at], counts[at]) for name, at in places.items()]
    return {
        "verified": len(clips),
        "hours": sum(clips[pk].duration_ms for pk in pks) / 3_600_000,
        "with_personal": sum(clips[pk].has_personal for pk in pks),
        "undrafted": undrafted,
        "systems": [_system_summary(each, pks, clips) for each in columns],
        "overall": _row("All", speakers, counts) if pks else None,
        "by": grouped,
        "turns": _turn_figures(campaign, transcripts, clips),
    }


def _clips(transcripts: Transcripts) -> dict[int, Clip]:
    own = ("speaker__merged_into", "speaker", "duration_ms")
    fields = ("pk", *(f"recording__{name}" for name in own), "baseline__model", "personal")
    # A recording with no speaker stands for a speaker of its own.
    return {
        pk: Clip(merged or speaker or -pk, ms or 0, _model_name(str(model or "")), bool(personal))
        for pk, merged, speaker, ms, model, personal in transcripts.values_list(*fields).iterator()
    }


def _model_name(model: str) -> str:
    """Return a name that is the same for a hub name, a folder and a file named after either."""
    return PurePosixPath(model).name.casefold()


def _system_summary(column: Column, pks: list[int], clips: dict[int, Clip]) -> dict[str, Any]:
    """Return how many clips a system lacks, how many it drafted, and its worst ones."""
    counts, model = column.counts, _model_name(column.model)
    # Alignment is a guess at which of a system's words are the personal ones: too weak to show.
    shown = (pk for pk in pks if counts[pk][1] and not clips[pk].has_personal)
    return {
        "name": column.name,
        "missing": len(clips.keys() - counts.keys()),
        "drafted": sum(clips[pk].drafter == model for pk in pks),
        "worst": nlargest(WORST, shown, lambda pk: (counts[pk][1] / max(counts[pk][0], 10), -pk)),
    }


def _row(name: str, speakers: NDArray, counts: NDArray) -> dict[str, Any]:
    """Return one group's rates and intervals. `counts` is clips by systems by edits.Counts."""
    errors, totals = (counts[:, :, first::2].reshape(len(counts), -1) for first in (1, 0))
    rates = list(map(rate, errors.sum(axis=0).tolist(), totals.sum(axis=0).tolist()))
    bounds = intervals(speakers, errors, totals)
    scores = [
        {"wer": rates[n], "wer_interval": bounds[n]}
        | {"cer": rates[n + 1], "cer_interval": bounds[n + 1]}
        for n in range(0, len(rates), 2)
    ]
    sizes = {"clips": len(counts), "speakers": len(set(speakers)), "words": int(totals[:, 0].sum())}
    return {"name": name, **sizes, "scores": scores}


def _quartiles(pks: list[int], clips: dict[int, Clip]) -> dict[str, Any]:
    """Return the places in `pks` of the clips in each quartile of duration."""
    seconds = np.array([clips[pk].duration_ms for pk in pks]) / 1000
    quarter = np.searchsorted(np.percentile(seconds, [25, 50, 75]), seconds)
    places = {n + 1: np.flatnonzero(quarter == n) for n in np.unique(quarter)}
    return {
        f"Q{n}: {seconds[at].min():.1f} to {seconds[at].max():.1f} s": at
        for n, at in places.items()
    }


def _groups(campaign: Campaign, pks: list[int], key: str) -> dict[str, Any]:
    """Return the places in `pks` of the clips in each group."""
    groups = strata.groups_of(campaign, campaign.recordings.filter(transcript__isnull=False), key)
    places = defaultdict(list)
    for place, pk in enumerate(pks):
        places[groups.get(pk, strata.UNKNOWN)].append(place)
    return dict(sorted(places.items()))


def _turn_figures(campaign: Campaign, transcripts: Transcripts, clips: dict[int, Clip]) -> Any:
    """Return the diarization error of the drafts' turns, or None if none was scored."""
    scores = Score.objects.filter(system__campaign=campaign, system__kind=System.Kind.DRAFT)
    found = scores.filter(transcript__in=transcripts, turns__isnull=False)
    rows = {pk: turns for pk, turns in found.values_list("transcript", "turns") if pk in clips}
    seconds = np.array(list(rows.values())).reshape(-1, 4)
    total = TurnErrors(*seconds.sum(axis=0).tolist())
    if not total.speech:
        return None
    speakers = np.array([clips[pk].speaker for pk in rows])
    [bounds] = intervals(speakers, seconds[:, :3].sum(axis=1, keepdims=True), seconds[:, 3:])
    shares = {key: getattr(total, key) / total.speech for key in TurnErrors._fields[:3]}
    return {"der": total.der, "der_interval": bounds, "clips": len(rows), **shares}
