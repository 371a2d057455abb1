"""Counts a system's errors on each clip, and marks them in the text of its worst clips.

Against a transcript, a clip is counted once for each version and normaliser. Imported text and
captions have no versions, so their counts are not kept.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django.db import transaction

from collector.campaigns.models import Campaign
from collector.recordings.models import public_id
from collector.review import objections
from collector.transcripts import documents, drafts, gold_clips
from collector.transcripts.gold_clips import Passage
from collector.transcripts.models import Transcript
from collector.transcripts.scoring import outputs, references
from collector.transcripts.scoring.models import SCORE_KEY, Output, Score, System
from collector.transcripts.scoring.outputs import Stretch
from collector.transcripts.scoring.references import Basis, comparable
from qc.scoring.diarization import turn_errors
from qc.scoring.edits import count, differences, rate, word_edits

DRAFT = "Draft"
MAX_RUNS, MAX_RUN = 60, 400  # Shown of a long recording; a run's limit is in characters.
Page = dict[int, list[Passage]]
ByClip = dict[Passage, Sequence[Any]]


class Counted(NamedTuple):
    counts: ByClip  # edits.Counts
    turns: ByClip  # The draft's diarization.TurnErrors.


def draft_system(campaign: Campaign) -> System:
    """Return the system that stands for the campaign's drafts, creating it if need be."""
    fields = {"kind": System.Kind.DRAFT, "version": 1}
    return campaign.systems.get_or_create(name=DRAFT, defaults=fields)[0]


def count_texts(basis: Basis, texts: Mapping[Passage, str]) -> ByClip:
    """Count the errors of these texts against their references, and store nothing."""
    return {
        clip: count(*comparable(runs, texts[clip], basis.normaliser))
        for page in references.pages(texts)
        for clip, runs in references.texts(basis, page).items()
    }


def count_system(
    system: System, basis: Basis, clips: list[Passage], progress: Callable[[], None] = lambda: None
) -> Counted:
    """Return a stored system's errors on those of the clips that it has text for."""
    found = Counted({}, {})
    if not basis.is_verified:
        for page in references.pages(clips):
            progress()
            found.counts.update(count_texts(basis, _texts(system, basis, page)))
        return found
    for page in references.pages(clips):
        progress()
        for clip, counts, turns in _scores(system, basis, page):
            if counts:
                found.counts[clip] = counts
            if turns:
                found.turns[clip] = turns
    return found


def marked_clips(system: System, basis: Basis, clips: list[Passage]) -> list[dict[str, Any]]:
    """Return these clips with the runs of words in which the system differs from the reference.

    The words are read afresh, so that a recall of any kind holds at once.
    """
    pks = {clip.recording for clip in clips}
    shown = references.recordings(basis).filter(pk__in=pks, transcript__personal__isnull=True)
    shown = shown.exclude(pk__in=objections.recordings().filter(recording__in=pks))
    rows = {pk: rest for pk, *rest in shown.values_list("pk", "uuid", "transcript", "language")}
    page = gold_clips.by_recording(clip for clip in clips if clip.recording in rows)
    said, written = references.texts(basis, page), _texts(system, basis, page)
    marked = []
    for clip in (clip for clip in clips if clip in said and clip in written):
        pair = comparable(said[clip], written[clip], basis.normaliser)
        (words, errors), runs = word_edits(*pair), differences(*pair)
        uuid, has_transcript, language = rows[clip.recording]
        marked.append(
            {
                "id": public_id(clip.recording),
                "uuid": has_transcript and uuid,
                "language": language,
                "times": [_clock(clip.start_ms), _clock(clip.end_ms)] if clip.end_ms else None,
                "words": words,
                "errors": errors,
                "wer": rate(errors, words),
                "runs": [(_shortened(a), _shortened(b), a == b) for a, b in runs[:MAX_RUNS]],
                "is_cut": len(runs) > MAX_RUNS,
            }
        )
    return marked


def _scores(system: System, basis: Basis, page: Page) -> list[tuple[Passage, Any, Any]]:
    """Return each clip's counts and turns, after storing those that were missing or stale."""
    versions = dict(Transcript.objects.filter(pk__in=page).values_list("pk", "version"))
    stored = system.scores.filter(transcript__in=page, normaliser=basis.normaliser)
    rows = stored.values_list("transcript", "start_ms", "end_ms", "version", "counts", "turns")
    found = [
        (clip, counts, turns)
        for pk, start, end, version, counts, turns in rows
        if version == versions.get(pk) and (clip := Passage(pk, start, end)) in page[pk]
    ]
    fresh = {clip for clip, *_ in found}
    stale = gold_clips.by_recording(it for own in page.values() for it in own if it not in fresh)
    if scores := _counted(system, basis, stale) if stale else {}:
        _store(system, scores.values())
    return found + [(clip, each.counts, each.turns) for clip, each in scores.items()]


def _counted(system: System, basis: Basis, page: Page) -> dict[Passage, Score]:
    """Return an unsaved score for each clip that the system has text for, or is the draft of."""
    is_draft = system.kind == System.Kind.DRAFT
    texts = {} if is_draft else _texts(system, basis, page)
    found = Transcript.objects.filter(pk__in=page if is_draft else {it.recording for it in texts})
    rows: Any = found.values_list("pk", "version", "document", "baseline")
    scores = {}
    for pk, version, document, baseline in rows:
        for clip in (clip for clip in page[pk] if is_draft or clip in texts):
            scores[clip] = score = Score(
                system=system,
                transcript_id=pk,
                start_ms=clip.start_ms,
                end_ms=clip.end_ms,
                normaliser=basis.normaliser,
                version=version,
            )
            if is_draft:
                drafted = references.part_of(baseline["document"], clip)
                if drafts.drafter_of(clip, baseline["model"], baseline.get("earlier")):
                    texts[clip] = documents.text_of(drafted)
                if baseline["turns"]:
                    # As the editor showed them, or an untouched transcript would count as wrong.
                    said = documents.turns(references.part_of(document, clip))
                    score.turns = turn_errors(said, documents.turns(drafted))
            if clip in texts:
                runs = references.runs_of(document, clip)
                score.counts = count(*comparable(runs, texts[clip], basis.normaliser))
    return scores


def _texts(system: System, basis: Basis, page: Page) -> dict[Passage, str]:
    """Return the system's text for each of these clips that it has any for."""
    if system.kind == System.Kind.DRAFT:
        drafted: Any = Transcript.objects.filter(pk__in=page if basis.is_verified else [])
        return {
            clip: documents.text_of(references.part_of(baseline["document"], clip))
            for pk, baseline in drafted.values_list("pk", "baseline")
            for clip in page[pk]
        }
    stored = system.outputs.filter(recording__in=page).exclude(fault=Output.BARRED).order_by("pk")
    rows = stored.values_list("recording", "start_ms", "end_ms", "text", "is_excerpt")
    if system.kind == System.Kind.MODEL:  # It heard each clip alone.
        heard = {Passage(pk, start, end): text for pk, start, end, text, _ in rows}
        return {clip: heard[clip] for own in page.values() for clip in own if clip in heard}
    stretches = defaultdict(list)
    for pk, *fields in rows:
        stretches[pk].append(Stretch._make(fields))
    return outputs.texts_for((clip for own in page.values() for clip in own), stretches)


@transaction.atomic
def _store(system: System, scores: Collection[Score]) -> None:
    system.campaign.lock()  # A recording can have been withdrawn meanwhile, or the system removed.
    if System.objects.filter(pk=system.pk).exists():
        wanted = Transcript.objects.filter(pk__in={score.transcript_id for score in scores})
        present = set(wanted.values_list("pk", flat=True))
        Score.objects.bulk_create(
            (score for score in scores if score.transcript_id in present),
            update_conflicts=True,
            unique_fields=SCORE_KEY,
            update_fields=["version", "counts", "turns"],
        )


def _clock(ms: int) -> str:
    return f"{ms // 60_000}:{ms // 1000 % 60:02d}"


def _shortened(words: str) -> str:
    return words if len(words) <= MAX_RUN else words[:MAX_RUN].rsplit(" ", 1)[0] + " …"
