"""Counts a system's errors on each clip, and marks them in the text of its worst clips.

A clip is counted once for each version of its transcript.
"""

from collections.abc import Callable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef

from collector.campaigns.models import Campaign
from collector.recordings.models import public_id
from collector.review import objections
from collector.transcripts import documents
from collector.transcripts.drafts import Baseline
from collector.transcripts.models import Transcript
from collector.transcripts.scoring import references
from collector.transcripts.scoring.models import Score, System
from collector.transcripts.scoring.references import Transcripts, comparable
from qc.scoring.diarization import turn_errors
from qc.scoring.edits import Counts, count, differences, rate, word_edits

DRAFT, PAGE = "Draft", 200
MAX_RUNS, MAX_RUN = 60, 400  # Shown of a long recording; a run's limit is in characters.


def draft_system(campaign: Campaign) -> System:
    """Return the system that stands for the campaign's drafts, creating it if need be."""
    fields = {"kind": System.Kind.DRAFT, "version": 1}
    return campaign.systems.get_or_create(name=DRAFT, defaults=fields)[0]


def count_texts(transcripts: Transcripts, texts: dict[int, str]) -> dict[int, Counts]:
    """Count the errors of these texts against their transcripts, and store nothing."""
    rows = (row for page in _pages(transcripts, "document") for row in page)
    return {pk: count(*comparable(document, texts[pk])) for pk, document in rows if pk in texts}


def recount(
    system: System, transcripts: Transcripts, progress: Callable[[], None] = lambda: None
) -> None:
    """Count and store the system's errors for each transcript that has no current score."""
    fresh = system.scores.filter(transcript=OuterRef("pk"), version=OuterRef("version"))
    stale = transcripts.filter(~Exists(fresh))
    if system.kind != System.Kind.DRAFT:
        stale = stale.filter(pk__in=system.outputs.values("recording"))
    for page in _pages(stale, "version", "document", "baseline"):
        progress()
        pks = [row[0] for row in page]
        texts = dict(system.outputs.filter(recording__in=pks).values_list("recording", "text"))
        scores = []
        for pk, version, document, baseline in page:
            score = Score(system=system, transcript_id=pk, version=version)
            if system.kind == System.Kind.DRAFT and baseline["model"]:
                texts[pk] = _drafted_text(baseline)
            if system.kind == System.Kind.DRAFT and baseline["turns"]:
                # As the editor showed them, or an untouched transcript would count as wrong.
                shown = documents.turns(baseline["document"])
                score.turns = turn_errors(documents.turns(document), shown)
            if pk in texts:
                score.counts = count(*comparable(document, texts[pk]))
            scores.append(score)
        _store(system, scores, pks)


def marked_clips(system: System, pks: list[int]) -> list[dict[str, Any]]:
    """Return these clips with the runs of words in which the system differs from the transcript.

    The words are read afresh, so that a recall of any kind holds at once.
    """
    shown = references.verified(system.campaign, None).filter(pk__in=pks, personal__isnull=True)
    shown = shown.exclude(pk__in=objections.recordings().filter(recording__in=pks))
    rows: Any = shown.values_list("pk", "recording__uuid", "document", "baseline")
    texts = dict(system.outputs.filter(recording__in=pks).values_list("recording", "text"))
    clips = []
    for pk, uuid, document, baseline in sorted(rows, key=lambda row: pks.index(row[0])):
        text = _drafted_text(baseline) if system.kind == System.Kind.DRAFT else texts[pk]
        pair = comparable(document, text)
        (words, errors), runs = word_edits(*pair), differences(*pair)
        clips.append(
            {
                "id": public_id(pk),
                "uuid": uuid,
                "words": words,
                "errors": errors,
                "wer": rate(errors, words),
                "runs": [(_shortened(a), _shortened(b), a == b) for a, b in runs[:MAX_RUNS]],
                "is_cut": len(runs) > MAX_RUNS,
            }
        )
    return clips


def _pages(transcripts: Transcripts, *fields: str) -> Iterator[list[Any]]:
    pks = list(transcripts.values_list("pk", flat=True))
    for at in range(0, len(pks), PAGE):
        page = Transcript.objects.filter(pk__in=pks[at : at + PAGE])
        yield list(page.values_list("pk", *fields))


def _drafted_text(baseline: Baseline) -> str:
    return documents.text_of(baseline["document"])


@transaction.atomic
def _store(system: System, scores: list[Score], pks: list[int]) -> None:
    system.campaign.lock()  # A recording can have been withdrawn meanwhile, or the system removed.
    if System.objects.filter(pk=system.pk).exists():
        present = set(Transcript.objects.filter(pk__in=pks).values_list("pk", flat=True))
        system.scores.filter(transcript__in=pks).delete()
        Score.objects.bulk_create(score for score in scores if score.transcript_id in present)


def _shortened(words: str) -> str:
    return words if len(words) <= MAX_RUN else words[:MAX_RUN].rsplit(" ", 1)[0] + " …"
