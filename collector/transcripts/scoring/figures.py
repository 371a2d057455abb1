"""Adds up the counts of the clips that every system has, overall and by group."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from collector.campaigns.models import Campaign
from collector.recognisers import catalogue
from collector.transcripts import drafts, gold_clips, strata
from collector.transcripts.gold_clips import Passage
from collector.transcripts.scoring import error_counts, references
from collector.transcripts.scoring.model_runs import Heard
from collector.transcripts.scoring.models import Output, System
from collector.transcripts.scoring.references import Basis
from qc.scoring.diarization import TurnErrors
from qc.scoring.edits import rate
from qc.scoring.intervals import intervals
from qc.scoring.normalisation import caution

DURATION, WORST = "duration", 10


class Column(NamedTuple):
    """One system's error counts."""

    name: str
    model: str
    counts: Mapping[Passage, Sequence[int]]  # edits.Counts
    turns: Mapping[Passage, Sequence[float]] = {}  # The draft's diarization.TurnErrors.
    heard: Mapping[Passage, Heard] = {}  # A model's faults and times.


class Clip(NamedTuple):
    speaker: int
    duration_ms: int
    drafter: str
    has_personal: bool


Clips = dict[Passage, Clip]


def groupings(campaign: Campaign) -> dict[str, str]:
    """Return the label of each key that scores can be broken down by."""
    return {DURATION: "Duration"} | strata.dimensions(campaign)


def stored_column(
    system: System,
    basis: Basis,
    passages: list[Passage],
    progress: Callable[[], None] = lambda: None,
) -> Column:
    """Count a stored system's errors on these clips."""
    counted = error_counts.count_system(system, basis, passages, progress)
    rows = system.outputs.values_list("recording", "start_ms", "end_ms", "fault", "took_s")
    heard = {Passage(*row[:3]): Heard("", *row[3:]) for row in rows} if system.model else {}
    return Column(system.name, system.model or system.name, *counted, heard)


def compute(
    basis: Basis, passages: list[Passage], columns: list[Column], by: Iterable[str]
) -> dict[str, Any]:
    """Return each system's error rates, overall and by each key in `by`, and notes on them.

    The first column is the draft. It is left out unless it drafted every shared clip. So is a
    system with no text for any clip.
    """
    clips = _clips(basis, passages)
    draft, *given = columns
    others = [each for each in given if each.counts]
    shared = sorted(set(clips).intersection(*(each.counts for each in others or [draft])))
    undrafted = sum(clip not in draft.counts for clip in shared)
    columns = others if undrafted or not basis.is_verified else [draft, *others]
    speakers = np.array([clips[clip].speaker for clip in shared])
    counts = np.array([[each.counts[clip] for each in columns] for clip in shared])
    grouped = {}
    for key in by if shared else ():
        places = _quartiles(shared, clips) if key == DURATION else _groups(basis, shared, key)
        grouped[key] = [_row(name, speakers[at], counts[at]) for name, at in places.items()]
    systems = [_system_summary(basis.campaign, each, shared, clips) for each in columns]
    notes = [note for each in systems for note in _notes(each, len(clips))]
    for each in (each for each in given if not each.counts and clips):
        is_barred = any(it.fault == Output.BARRED for it in each.heard.values())
        why = ": their consent does not allow it" * is_barred
        notes.append(_note(f"{each.name} has no text for any of these clips{why}."))
    for page in references.pages(shared[:50]):
        said = (" ".join(runs) for runs in references.texts(basis, page).values())
        notes += map(_warning, filter(None, [caution(basis.normaliser, said)]))
    return {
        "against": basis.against,
        "normaliser": basis.normaliser,
        "references": len(clips),
        "verified": len(clips) * basis.is_verified,
        "hours": sum(clips[clip].duration_ms for clip in shared) / 3_600_000,
        "with_personal": sum(clips[clip].has_personal for clip in shared),
        "undrafted": undrafted * basis.is_verified,
        "systems": systems,
        "overall": _row("All", speakers, counts) if shared else None,
        "by": grouped,
        "turns": _turn_figures(draft, clips),
        "notes": notes,
    }


def _clips(basis: Basis, passages: list[Passage]) -> Clips:
    own = ("pk", "speaker__merged_into", "speaker", "duration_ms", "transcript__personal")
    drafted = ("transcript__baseline__model", "transcript__baseline__earlier")
    rows: Any = references.recordings(basis).values_list(*own, *drafted)
    wanted, found = gold_clips.by_recording(passages), {}
    for pk, merged, speaker, ms, personal, model, earlier in rows.iterator():
        for clip in wanted.get(pk, []):
            drafter = drafts.drafter_of(clip, str(model or ""), earlier)
            found[clip] = Clip(
                merged or speaker or -pk,  # With no speaker, it stands for one of its own.
                clip.end_ms - clip.start_ms or ms or 0,
                _model_name(drafter) if basis.is_verified else "",
                bool(personal),
            )
    return found


def _model_name(model: str) -> str:
    """Return a name that is the same for a hub name, a folder and a file named after either."""
    return PurePosixPath(model).name.casefold()


def _system_summary(
    campaign: Campaign, column: Column, shared: list[Passage], clips: Clips
) -> dict[str, Any]:
    """Return a system's speed, its worst clips, and how many it lacks, drafted or learnt from."""
    counts, model = column.counts, _model_name(column.model)
    learnt = set(catalogue.learnt_from(campaign, column.model))
    heard = {clip: column.heard[clip] for clip in shared if clip in column.heard}
    timed = {clip: each.took_s for clip, each in heard.items() if each.took_s is not None}
    faults = Counter(each.fault for clip, each in column.heard.items() if clip in clips)
    # Alignment is a guess at which of a system's words are the personal ones: too weak to show.
    shown = (clip for clip in shared if counts[clip][1] and not clips[clip].has_personal)
    return {
        "name": column.name,
        "missing": len(clips.keys() - counts.keys()),
        "barred": faults[Output.BARRED],
        "thrown_away": sum(bool(each.fault) for each in heard.values()),
        "drafted": sum(clips[clip].drafter == model for clip in shared),
        "learnt_from": sum(clip.recording in learnt for clip in shared),
        "real_time_factor": rate(
            sum(timed.values()), sum(clips[clip].duration_ms for clip in timed) / 1000
        ),
        "worst": nlargest(WORST, shown, lambda clip: counts[clip][1] / max(counts[clip][0], 10)),
    }


def _notes(system: dict[str, Any], clips: int) -> Iterator[dict[str, Any]]:
    """Yield what a reader must know before trusting a system's rates."""
    name = system["name"]
    if count := system["learnt_from"]:
        yield _warning(
            f"{name} learnt from {count:,} of these clips, so its score is flattering. "
            "Score it on the test split or a gold set."
        )
    if count := system["drafted"]:
        yield _warning(
            f"{name} drafted {count:,} of these references. People tend to keep a draft's wording, "
            "so its score is flattering."
        )
    if count := system["thrown_away"]:
        yield _note(
            f"{name} wrote a loop or the wrong script for {count:,} of these clips. "
            "They are scored as empty."
        )
    if count := system["missing"]:
        why = f" For {system['barred']:,}, the consent does not allow it." * bool(system["barred"])
        yield _note(
            f"{name} has no text for {count:,} of the {clips:,} clips.{why} "
            "Every system is scored without them."
        )


def _note(text: str) -> dict[str, Any]:
    return {"text": text, "is_warning": False}


def _warning(text: str) -> dict[str, Any]:
    return {"text": text, "is_warning": True}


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


def _quartiles(shared: list[Passage], clips: Clips) -> dict[str, Any]:
    """Return the places in `shared` of the clips in each quartile of duration."""
    seconds = np.array([clips[clip].duration_ms for clip in shared]) / 1000
    quarter = np.searchsorted(np.percentile(seconds, [25, 50, 75]), seconds)
    places = {n + 1: np.flatnonzero(quarter == n) for n in np.unique(quarter)}
    return {
        f"Q{n}: {seconds[at].min():.1f} to {seconds[at].max():.1f} s": at
        for n, at in places.items()
    }


def _groups(basis: Basis, shared: list[Passage], key: str) -> dict[str, Any]:
    """Return the places in `shared` of the clips in each group."""
    groups = strata.groups_of(basis.campaign, references.recordings(basis), key)
    places = defaultdict(list)
    for place, clip in enumerate(shared):
        places[groups.get(clip.recording, strata.UNKNOWN)].append(place)
    return dict(sorted(places.items()))


def _turn_figures(draft: Column, clips: Clips) -> Any:
    """Return the diarization error of the drafts' turns, or None if none was scored."""
    rows = {clip: turns for clip, turns in sorted(draft.turns.items()) if clip in clips}
    seconds = np.array(list(rows.values())).reshape(-1, 4)
    total = TurnErrors(*seconds.sum(axis=0).tolist())
    if not total.speech:
        return None
    speakers = np.array([clips[clip].speaker for clip in rows])
    [bounds] = intervals(speakers, seconds[:, :3].sum(axis=1, keepdims=True), seconds[:, 3:])
    shares = {key: getattr(total, key) / total.speech for key in TurnErrors._fields[:3]}
    return {"der": total.der, "der_interval": bounds, "clips": len(rows), **shares}
