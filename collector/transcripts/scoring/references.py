"""The verified text that systems are scored against."""

from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.refusals import Refusal
from collector.transcripts import held_out
from collector.transcripts.documents import Document
from collector.transcripts.models import GoldSet, Transcript
from qc.scoring.gaps import outside_gaps
from qc.scoring.normalising import normalise

Transcripts = QuerySet[Transcript]


def gold_named(campaign: Campaign, name: str) -> GoldSet | None:
    known = {each.name: each for each in campaign.gold_sets.order_by("name")}
    if name and name not in known:
        others = ", ".join(known) or "none"
        raise Refusal(
            "unknown", f'There is no gold set "{name[:50]}". This campaign has: {others}.'
        )
    return known.get(name)


def verified(campaign: Campaign, gold_set: GoldSet | None) -> Transcripts:
    found = campaign.transcripts.filter(state=Transcript.State.VERIFIED)
    if gold_set is None:
        return found
    # Someone in the set may since have been linked to a speaker in train.
    clean = campaign.recordings.filter(gold_clips__gold_set=gold_set)
    return found.filter(pk__in=clean.exclude(held_out.trained_on(campaign)).values("pk"))


def comparable(document: Document, hypothesis: str) -> tuple[str, str]:
    """Both sides normalised, and without the personal segments."""
    runs: list[list[str]] = [[]]
    for segment in document["segments"]:
        if segment["personal"]:
            runs.append([])
        else:
            runs[-1].append(segment["text"])
    parts = [normalise(" ".join(run)) for run in runs]
    return " ".join(filter(None, parts)), outside_gaps(parts, normalise(hypothesis))
