"""Finds the verified text to score against, and matches a system's lines to it.

Lines are matched by the ids that releases give recordings.
"""

import re
from collections import defaultdict
from collections.abc import Container

from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.transcripts import held_out
from collector.transcripts.documents import Document
from collector.transcripts.models import GoldSet, Transcript
from qc.scoring import formats
from qc.scoring.gaps import outside_gaps
from qc.scoring.normalisation import normalise

Transcripts = QuerySet[Transcript]
# r000000012, or a clip of it: s1f2e3d4c5b6a-r000000012-0003. A folder and an extension may stay.
_ID = re.compile(r"(?:.*[-/\\])?r([0-9]{9,18})(?:-([0-9]{4,9}))?(?:\.\w+)?")


def gold_set_named(campaign: Campaign, name: str) -> GoldSet | None:
    """Return the gold set with this name, or None for no name. Refuse an unknown one."""
    known = {each.name: each for each in campaign.gold_sets.order_by("name")}
    if name and name not in known:
        others = ", ".join(known) or "none"
        raise Refusal(
            "unknown", f'There is no gold set "{name[:50]}". This campaign has: {others}.'
        )
    return known.get(name)


def verified(campaign: Campaign, gold_set: GoldSet | None) -> Transcripts:
    """Return the verified transcripts of the campaign, or of one gold set."""
    found = campaign.transcripts.filter(state=Transcript.State.VERIFIED)
    if gold_set is None:
        return found
    # Someone in the set may since have been linked to a speaker in train.
    clean = campaign.recordings.filter(gold_clips__gold_set=gold_set)
    return found.filter(pk__in=clean.exclude(held_out.trained_on(campaign)).values("pk"))


def comparable(document: Document, hypothesis: str) -> tuple[str, str]:
    """Return the reference and the hypothesis, normalised and without the personal segments."""
    runs: list[list[str]] = [[]]
    for segment in document["segments"]:
        if segment["personal"]:
            runs.append([])
        else:
            runs[-1].append(segment["text"])
    parts = [normalise(" ".join(run)) for run in runs]
    return " ".join(filter(None, parts)), outside_gaps(parts, normalise(hypothesis))


def texts_by_recording(
    name: str, text: str, wanted: Container[int]
) -> tuple[dict[int, str], list[str]]:
    """Parse a file of "id text" lines into each wanted recording's text, and the other ids.

    The lines for a recording's clips are joined in order.
    """
    if formats.is_rttm(name, text):
        raise Refusal("invalid", f'{name} is RTTM. A campaign scores lines of "id text".')
    clips: dict[int, dict[int, str]] = defaultdict(dict)
    others = []
    for key, words in formats.parse_texts(name, text).items():
        if not (found := _ID.fullmatch(key)) or int(found[1]) not in wanted:
            others.append(key)
            continue
        parts, number = clips[int(found[1])], int(found[2] or -1)
        if parts and (number in parts or -1 in (number, *parts)):
            raise Refusal("invalid", f"{name}: {key[:80]} repeats audio that another line covers.")
        parts[number] = words
    if not clips:
        raise Refusal(
            "no_match",
            f"No id in {name} is a transcribed recording here. Its first is {others[0][:80]}; "
            "a release's ids look like r000000012 or s1f2e3d4c5b6a-r000000012-0000.",
        )
    return {pk: " ".join(parts[n] for n in sorted(parts)) for pk, parts in clips.items()}, others
