"""Describes a draw to a reviewer: its excerpts, and what the models doubt about the speaker."""

from collections import defaultdict
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.urls import reverse

from collector.checks import scheduling, voice_groups
from collector.listening.draws import credited_takes
from collector.listening.models import Draw
from collector.recordings.models import Flag, Recording
from qc.flags import Stage, explain, raised_by

# Gender never touches pay, and neither does the quality of the sound.
DOUBTS = set(raised_by(Stage.DEEP, Stage.FINGERPRINT)) - {"gender_mismatch"}


def describe(draw: Draw) -> dict[str, Any]:
    """Return all that a reviewer needs to pass a draw. It names the speaker only by pseudonym."""
    takes = {take.pk: take for take in _with_evidence(credited_takes(draw.speaker))}
    return {
        "id": draw.pk,
        "speaker": draw.speaker.pseudonym,
        "passed": draw.passed_by_id is not None,
        "takes": len(takes),
        "credited_ms": sum(take.credited_ms for take in takes.values()),
        "doubts": _doubts(draw, list(takes.values())),
        "excerpts": [
            _sound(takes[pk], draw) | {"spans": spans} for pk, spans in draw.excerpts if pk in takes
        ],
    }


def all_takes(draw: Draw) -> list[dict[str, Any]]:
    """Describe each credited take of a draw's speaker, the doubted ones first."""
    takes = [_sound(take, draw) for take in _with_evidence(credited_takes(draw.speaker))]
    return sorted(takes, key=lambda take: not take["doubts"])


def _with_evidence(takes: QuerySet[Recording]) -> QuerySet[Recording]:
    doubts = Prefetch("flags", Flag.objects.filter(name__in=DOUBTS))
    return takes.select_related("stimulus", "draft").prefetch_related(doubts).order_by("pk")


def _sound(take: Recording, draw: Draw) -> dict[str, Any]:
    return {
        "recording": take.uuid,
        "audio": reverse("audio", args=[draw.campaign.slug, take.uuid]),
        "stimulus": take.stimulus,
        "credited_ms": take.credited_ms,
        "draft": take.draft.text if hasattr(take, "draft") else "",
        "doubts": [explain(flag.name, flag.evidence) for flag in take.flags.all()],
    }


def _doubts(draw: Draw, takes: list[Recording]) -> list[str]:
    """Return a sentence for each kind of flag on these takes, and for all else that is in doubt."""
    flagged = defaultdict(list)
    for take in takes:
        for flag in take.flags.all():
            flagged[flag.name].append(explain(flag.name, flag.evidence))
    doubts = [
        f"{name.replace('_', ' ').capitalize()}, in {len(each)} of {len(takes)} takes. {each[0]}"
        for name, each in flagged.items()
    ]
    person, members = draw.speaker.person_id, draw.speaker.same_person()
    doubts += voice_groups.explain_matches(draw.campaign, [person]).get(person, [])
    others = Recording.objects.filter(speaker__in=members)
    if rejected := others.filter(status=Recording.Status.REJECTED).count():
        doubts.append(f"Takes of theirs that were rejected: {rejected}.")
    if scheduling.unfinished_speakers(draw.campaign).filter(speaker__in=members).exists():
        doubts.append("The models have not finished with this speaker.")
    if draw.opened:
        doubts.append("A reviewer opened all of their takes.")
    return doubts
