"""Freezes the pieces of speech that a model learns from, with their text."""

from array import array
from collections.abc import Callable
from typing import NamedTuple

import regex
from django.db import transaction

from collector.core.refusals import Refusal
from collector.corpus import licences, texts
from collector.corpus.bounded_batches import batches
from collector.corpus.selection import LICENCE
from collector.recognisers.models import Example, TrainedModel
from collector.recordings.models import Recording
from collector.review import objections
from collector.training import speakers
from qc.scoring.normalisation import normalise

BATCH = 200
OVERLAP_S = 0.25  # People place the edges of rows loosely.
# These tags stand for speech that the text does not spell out.
UNWRITTEN = regex.compile(r"[\[<](personal|unclear|foreign|unk|unintel|inaudible)", regex.I)


class Piece(NamedTuple):
    start_s: float
    end_s: float
    text: str


def pieces_of(text: texts.Text, duration_ms: int, longest_s: float) -> list[Piece]:
    """Return the pieces whose text is a person's, and is all that can be heard in them."""
    if text.state not in (texts.VERIFIED, texts.IMPORTED, texts.READ):
        return []
    whole = [[0, duration_ms / 1000, text.text]]
    pieces = sorted(Piece(*piece[:3]) for piece in text.pieces or whole)
    found, heard_until = [], 0.0
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        start, end, words = piece
        alone = heard_until <= start + OVERLAP_S
        alone &= not following or end <= following.start_s + OVERLAP_S
        heard_until = max(heard_until, end)
        is_personal = any(start < b and a < end for a, b in text.personal)
        is_written = normalise(words) and not UNWRITTEN.search(words)
        if alone and is_written and not is_personal and end - start <= longest_s:
            found.append(piece)
    return found


def freeze(model: TrainedModel, longest_s: float, go_on: Callable[[], None]) -> dict[str, object]:
    """Fix the speakers' splits, store the model's examples, and return their totals.

    `go_on` is called under the campaign's lock before each step, and raises to stop.
    """
    campaign = model.campaign
    with transaction.atomic():
        campaign.lock()
        go_on()
        model.examples.all().delete()  # An earlier try may have been cut short.
        speakers.fix_splits(campaign, model.language)
    chosen = speakers.to_learn(campaign, model.language).order_by("pk").values_list("pk", flat=True)
    count, seconds, people, sources, named = 0, 0.0, set[int](), set[int](), set[str]()
    for batch in batches(array("q", chosen.iterator()), BATCH):
        with transaction.atomic():
            campaign.lock()  # So that a recall comes before this reading, or finds the example.
            go_on()
            accepted = Recording.objects.filter(pk__in=batch, status=Recording.Status.ACCEPTED)
            rows = accepted.exclude(pk__in=objections.recordings()).annotate(licence=LICENCE)
            written, examples = texts.texts_of(batch), []
            for pk, duration_ms, speaker, survivor, source, licence in rows.values_list(
                "pk", "duration_ms", "speaker", "speaker__merged_into", "source", "licence"
            ):
                if pieces := pieces_of(written[pk], duration_ms or 0, longest_s):
                    spans, words = [piece[:2] for piece in pieces], [p.text for p in pieces]
                    examples.append(Example(model=model, recording_id=pk, spans=spans, texts=words))
                    seconds += sum(end - start for start, end in spans)
                    (people if speaker else sources).add(survivor or speaker or source)
                    named.add(licence)
            count += len(Example.objects.bulk_create(examples))
    if not count:
        raise Refusal(
            "empty",
            f"No piece of the text is usable. Each must last {longest_s:g} s at most, overlap no "
            "other, and hold nothing personal or unclear.",
        )
    known = licences.names(campaign)
    return {
        "recordings": count,
        "minutes": round(seconds / 60, 1),
        "speakers": len(people),
        "sources": len(sources),
        "licences": sorted({licences.name_among(known, name) for name in named}),
    }
