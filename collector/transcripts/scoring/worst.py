"""A system's worst clips. Words are read afresh, so a withdrawal or a new mark holds at once."""

from typing import Any

from collector.recordings.models import public_id
from collector.transcripts.scoring import counting, references
from collector.transcripts.scoring.models import System
from qc.scoring.edits import differences, rate, word_edits

MAX_RUNS, MAX_RUN = 60, 400  # Shown of a long recording; a run's limit is in characters.


def marked(system: System, pks: list[int]) -> list[dict[str, Any]]:
    shown = references.verified(system.campaign, None).filter(pk__in=pks, personal__isnull=True)
    rows: Any = shown.values_list("pk", "recording__uuid", "document", "baseline")
    texts = dict(system.outputs.filter(recording__in=pks).values_list("recording", "text"))
    clips = []
    for pk, uuid, document, baseline in sorted(rows, key=lambda row: pks.index(row[0])):
        text = counting.drafted_text(baseline) if system.kind == system.Kind.DRAFT else texts[pk]
        pair = references.comparable(document, text)
        (words, errors), runs = word_edits(*pair), differences(*pair)
        clips.append(
            {
                "id": public_id(pk),
                "uuid": uuid,
                "words": words,
                "errors": errors,
                "wer": rate(errors, words),
                "runs": [(_short(a), _short(b), a == b) for a, b in runs[:MAX_RUNS]],
                "is_cut": len(runs) > MAX_RUNS,
            }
        )
    return clips


def _short(words: str) -> str:
    return words if len(words) <= MAX_RUN else words[:MAX_RUN].rsplit(" ", 1)[0] + " …"
