"""Says what a recording's text is and how far it can be trusted. Nothing else decides that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

from django.db.models import Q, QuerySet

from collector.checks.models import Draft
from collector.recordings.models import Recording
from collector.transcripts import documents, gold_clips
from collector.transcripts.gold_clips import Passage
from collector.transcripts.models import Transcript
from qc.speech import standard_spelling

NONE, MACHINE_DRAFT, READ, VERIFIED = "none", "machine draft", "read", "verified"
IMPORTED, CAPTIONS = Draft.Kind.IMPORTED.value, Draft.Kind.CAPTIONS.value
_VERIFIED = Q(transcript__state=Transcript.State.VERIFIED, transcript__spans__isnull=True)
_DRAFTED = Q(is_read=False, draft__isnull=False, transcript__personal__isnull=True)
_READ = Q(is_read=True, transcript__personal__isnull=True)
# Never join two of these with `|`. Django takes the first one's joins for inner ones while it
# builds the second, whose negations then miss the recordings that have no transcript.
IN_STATE = {
    NONE: ~_VERIFIED & ~_DRAFTED & ~_READ,
    **{kind: ~_VERIFIED & _DRAFTED & Q(draft__kind=kind) for kind in Draft.Kind.values},
    READ: ~_VERIFIED & _READ,
    VERIFIED: _VERIFIED,
}
BY_A_PERSON = _VERIFIED | _READ | _DRAFTED & Q(draft__kind=IMPORTED)


@dataclass(frozen=True)
class Text:
    """A recording's best text, and the state that says where it came from."""

    state: str = NONE
    text: str = ""
    # [start_s, end_s, text], and then the speaker's label where that is known.
    pieces: list[list[Any]] = field(default_factory=list)
    model: str = ""
    turns: list[list[Any]] | None = None  # A person's, which replace the machine's.
    personal: list[list[float]] = field(default_factory=list)
    # Each piece in standard spelling, or "". Empty if none of them is.
    standard_texts: list[str] = field(default_factory=list)


def texts_of(recording_pks: Collection[int]) -> dict[int, Text]:
    """Return each recording's verified transcript, or else its sentence, its draft or no text.

    A transcript of only some parts is not the recording's text: see `text_in`.
    """
    texts = dict.fromkeys(recording_pks, Text())
    drafts = Draft.objects.filter(recording__in=recording_pks)
    for pk, kind, text, pieces, model, standard_text in drafts.values_list(
        "pk", "kind", "text", "pieces", "model", "standard_text"
    ):
        standard = standard_spelling.by_piece(standard_text, [piece[2] for piece in pieces])
        model = model if kind == MACHINE_DRAFT else ""
        texts[pk] = Text(kind, text, pieces, model, standard_texts=standard)
    read = Recording.objects.filter(pk__in=recording_pks, is_read=True)
    for pk, sentence, ms in read.values_list("pk", "stimulus__text", "duration_ms"):
        texts[pk] = Text(READ, sentence, [[0, ms / 1000, sentence]] if ms else [])
    transcripts: Any = Transcript.objects.filter(pk__in=recording_pks)
    # Nobody can say which of a draft's words are the personal ones, so none of them goes out.
    for pk, personal in transcripts.exclude(personal__isnull=True).values_list("pk", "personal"):
        texts[pk] = Text(personal=personal)
    return texts | verified_texts(transcripts)


def verified_texts(transcripts: QuerySet[Transcript]) -> dict[int, Text]:
    """Return the text of those transcripts that are verified, and of a whole recording."""
    verified: Any = transcripts.filter(state=Transcript.State.VERIFIED, spans__isnull=True)
    return {pk: _verified(document) for pk, document in verified.values_list("pk", "document")}


def text_in(clips: Sequence[Passage]) -> Text:
    """Return the best text of these parts of one recording, in the recording's own time.

    It has no piece for a clip whose words are unknown, as when a piece runs over the clip's edge.
    """
    pk = clips[0].recording
    found = Transcript.objects.filter(pk=pk, state=Transcript.State.VERIFIED)
    row: Any = found.values_list("document", "spans").first()
    known = [clip for clip in clips if row and gold_clips.is_in(clip, row[1])]
    best = _verified(row[0]) if known else texts_of([pk])[pk]
    exact = [clip for clip in known or clips if gold_clips.fitted([clip], best.pieces) == [clip]]
    held = [any(clip.holds(it[0] * 1000, it[1] * 1000) for clip in exact) for it in best.pieces]
    if not (pieces := list(compress(best.pieces, held))):
        return Text(personal=best.personal)
    standard = list(compress(best.standard_texts, held))
    return replace(
        best,
        pieces=pieces,
        text=" ".join(piece[2] for piece in pieces if piece[2]),
        standard_texts=standard if any(standard) else [],
    )


def _verified(document: documents.Document) -> Text:
    return Text(
        VERIFIED,
        documents.text_of(document),
        documents.pieces(document),
        turns=documents.turns(document),
        personal=documents.personal_spans(document),
        standard_texts=documents.standard_texts(document),
    )
