"""Finds the clips that a campaign scores on, and the text that each is scored against."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from django.db.models import QuerySet

from collector.campaigns import languages
from collector.campaigns.models import Campaign
from collector.checks.models import Draft
from collector.core.refusals import Refusal
from collector.recognisers import catalogue
from collector.recordings.models import Recording
from collector.transcripts import access, gold_clips, held_out
from collector.transcripts.documents import Document, Segment
from collector.transcripts.gold_clips import Passage
from collector.transcripts.models import GoldSet, Transcript
from collector.transcripts.scoring.models import Against, Scoped
from qc.scoring.gaps import outside_gaps
from qc.scoring.normalisation import DEFAULT, NORMALISERS

PAGE = 200
Runs = list[str]  # A reference's text, parted where a personal segment is cut out.


@dataclass(frozen=True)
class Basis:
    """Which clips are scored, against which text, and how that is spelt."""

    campaign: Campaign
    against: str = Against.VERIFIED
    split: str = ""
    gold_set: GoldSet | None = None
    normaliser: str = DEFAULT
    language: str = ""  # A code. Empty means all.

    @property
    def is_verified(self) -> bool:
        return self.against == Against.VERIFIED

    @property
    def scope(self) -> dict[str, Any]:
        """The fields of a `Scoped` row."""
        return {it: getattr(self, it) for it in ("against", "split", "gold_set", "language")}

    def __str__(self) -> str:
        within = [f"the gold set {self.gold_set}"] * bool(self.gold_set)
        within += [f"the {self.split} split"] * bool(self.split)
        within += [self.language] * bool(self.language)
        return " in ".join([Against(self.against).label.lower(), *within])


def basis_of(campaign: Campaign, row: Scoped, normaliser: str = DEFAULT) -> Basis:
    return Basis(campaign, row.against, row.split, row.gold_set, normaliser, row.language)


def gold_set_named(campaign: Campaign, name: str) -> GoldSet | None:
    """Return the gold set with this name, or None for no name. Refuse an unknown one."""
    known = {each.name: each for each in campaign.gold_sets.order_by("name")}
    if name and name not in known:
        others = ", ".join(known) or "none"
        raise Refusal(
            "unknown", f'There is no gold set "{name[:50]}". This campaign has: {others}.'
        )
    return known.get(name)


def check_model(basis: Basis, model: str) -> None:
    """Refuse a recogniser that could not draft these clips."""
    if not basis.language and model in catalogue.trained_names(basis.campaign):
        languages.chosen(basis.campaign, "", f"{model} was trained for one, so score on that one.")
    catalogue.check(basis.campaign, model, basis.language)


def recordings(basis: Basis) -> QuerySet[Recording]:
    """Return the recordings that have such text, less those that are rejected."""
    campaign = basis.campaign
    found = campaign.recordings.exclude(status=Recording.Status.REJECTED)
    if basis.is_verified:
        found = found.filter(transcript__state=Transcript.State.VERIFIED)
    else:
        # Nobody can say which words of such a text are the personal ones.
        found = found.filter(draft__kind=basis.against, transcript__personal__isnull=True)
        found = found.filter(measurement__isnull=False).exclude(draft__text="")
    if basis.language:
        found = found.filter(language=basis.language)
    if basis.split:
        found = found.filter(held_out.in_split(campaign, basis.split))
    if basis.gold_set:
        # Someone in the set may since have been linked to a speaker in train.
        found = found.filter(pk__in=basis.gold_set.clips.values("recording"))
        found = found.exclude(held_out.trained_on(campaign))
    return found


def verified(basis: Basis) -> QuerySet[Transcript]:
    """Return the verified transcripts of `recordings`, with no join to every recording."""
    found = access.current(basis.campaign).filter(state=Transcript.State.VERIFIED)
    is_narrowed = basis.split or basis.gold_set or basis.language
    return found.filter(pk__in=recordings(basis)) if is_narrowed else found


def passages(basis: Basis) -> list[Passage]:
    """Return the clips to score, in order: a gold set's, or else all that has such text."""
    found = recordings(basis)
    if not basis.gold_set:
        if not basis.is_verified:
            return sorted(map(Passage, found.values_list("pk", flat=True)))
        transcripts = verified(basis)
        parts = dict(transcripts.filter(spans_ms__isnull=False).values_list("pk", "spans"))
        every = transcripts.values_list("pk", flat=True)
        return sorted(Passage(pk, *span) for pk in every for span in parts.get(pk) or [()])
    pks = set(found.values_list("pk", flat=True))
    if basis.is_verified:
        clips = (clip for clip in gold_clips.verified(basis.gold_set) if clip.recording in pks)
        return gold_clips.fitted_to_transcripts(clips)
    clips = (clip for clip in gold_clips.drawn(basis.gold_set) if clip.recording in pks)
    fitted = []
    for pk, own in gold_clips.by_recording(clips).items():
        pieces = Draft.objects.filter(pk=pk).values_list("pieces", flat=True).first()
        fitted += gold_clips.fitted(own, pieces or []) if pieces or not own[0].end_ms else []
    return fitted


def why_none(basis: Basis) -> str:
    """Say that there is nothing to score against, and what else there is."""
    campaign, advice = basis.campaign, ""
    if basis.split and not campaign.voices.exclude(split="").exists():
        advice = " Speakers get their splits from a release, or from training a model."
    elif kinds := [it for it in Against if recordings(replace(basis, against=it)).exists()]:
        advice = f" There is text of this kind: {', '.join(kinds)}." * (basis.against not in kinds)
    return f"There is nothing to score against: no {basis}.{advice}"


def pages(clips: Iterable[Passage]) -> Iterator[dict[int, list[Passage]]]:
    """Yield the clips by recording, as many at a time as fit in memory with their text."""
    grouped = list(gold_clips.by_recording(clips).items())
    for at in range(0, len(grouped), PAGE):
        yield dict(grouped[at : at + PAGE])


def texts(basis: Basis, page: dict[int, list[Passage]]) -> dict[Passage, Runs]:
    """Return the reference of each clip in one of `pages`."""
    if basis.is_verified:
        rows: Any = Transcript.objects.filter(pk__in=page).values_list("pk", "document")
        return {clip: runs_of(document, clip) for pk, document in rows for clip in page[pk]}

    def within(clip: Passage, pieces: list[Any]) -> str:
        return " ".join(it[2] for it in pieces if clip.holds(it[0] * 1000, it[1] * 1000))

    rows = Draft.objects.filter(pk__in=page).values_list("pk", "text", "pieces")
    return {
        clip: [within(clip, pieces) if clip.end_ms else text]
        for pk, text, pieces in rows
        for clip in page[pk]
    }


def part_of(document: Document, clip: Passage) -> Document:
    """Return the document with only the segments whose middle is in the clip."""
    if not clip.end_ms:
        return document
    held: list[Segment] = [it for it in document["segments"] if clip.holds(it["start"], it["end"])]
    return Document(speakers=document["speakers"], segments=held)


def runs_of(document: Document, clip: Passage) -> Runs:
    runs = [""]
    for is_personal, some in groupby(
        part_of(document, clip)["segments"], lambda it: it["personal"]
    ):
        if is_personal:
            runs.append("")
        else:
            runs[-1] = " ".join(segment["text"] for segment in some)
    return runs


def comparable(runs: Runs, hypothesis: str, normaliser: str) -> tuple[str, str]:
    """Return the reference and the hypothesis, normalised and without the personal segments."""
    normalise = NORMALISERS[normaliser].apply
    parts = [normalise(run) for run in runs]
    return " ".join(filter(None, parts)), outside_gaps(parts, normalise(hypothesis))
