"""What a speaker is told about each take."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collector.campaigns.access import speakers_of
from collector.campaigns.models import Speaker
from collector.prepared import prepared
from collector.recordings.decisions import REASONS
from collector.recordings.models import Decision, Flag, Recording

# In order of importance: the first that applies is shown.
ADVICE = {
    "unreadable": _("No sound could be read from this recording. Please record it again."),
    "too_long": _("This recording was too long. Please record a shorter one."),
    "late": _("This arrived after recording had stopped. A person will decide on it."),
    "too_short": _("We heard almost no speech. Hold the phone closer and say a few sentences."),
    "duplicate": _("This sounds like a recording that was sent before. A person will listen."),
    "mostly_silent": _("This was mostly silence, so a person will listen. Try to keep talking."),
    "clipped": _("A little too loud. Hold the phone further away."),
    "too_quiet": _("A little quiet. Hold the phone closer."),
    "noisy": _("There was a lot of noise. A quieter place would help."),
}
# A machine's guess about who someone is would only hurt the honest, and coach the others.
UNTOLD = ("gender_mismatch", "voice_changed")
REPEAT = _("You spoke about this one twice. Only the longer recording counts.")


def _takes(speaker: int, user: int) -> QuerySet[Recording]:
    """With those of speakers merged into this one, where they are this user's too."""
    own = speakers_of(user).filter(Q(pk=speaker) | Q(merged_into=speaker))
    return Recording.objects.filter(speaker__in=own).select_related("stimulus")


@prepared
def _take(speaker: int, user: int, uuid: UUID) -> QuerySet[Recording]:
    return _takes(speaker, user).filter(uuid=uuid)


@prepared
def _flags(recording: int) -> QuerySet:
    return Flag.objects.filter(recording=recording).values_list("name", "holds")


def take_of(speaker: Speaker, user: User, uuid: UUID) -> Recording | None:
    return next(iter(_take(speaker.pk, user.pk, uuid)), None)


def all_feedback(speaker: Speaker, user: User) -> list[dict[str, Any]]:
    takes = _takes(speaker.pk, user.pk).prefetch_related("flags", "decisions").order_by("-pk")
    return [_told(take, {flag.name: flag.holds for flag in take.flags.all()}) for take in takes]


def feedback_for(recording: Recording) -> dict[str, Any]:
    return _told(recording, dict(_flags(recording.pk)))


def _told(recording: Recording, flags: dict[str, bool]) -> dict[str, Any]:
    return {
        "id": recording.uuid,
        "stimulus": recording.stimulus,
        "type": recording.device.get("mimeType", ""),
        "status": recording.status,
        "duration_s": seconds(recording.duration_ms),
        "voiced_s": seconds(recording.voiced_ms),
        "credited_s": seconds(recording.credited_ms),
        "flags": [name for name in flags if name not in UNTOLD],
        "message": str(_message(recording, flags)),
        "received_at": recording.received_at,
    }


def _message(recording: Recording, flags: dict[str, bool]) -> object:
    if recording.status == Recording.Status.REJECTED:
        decisions = list(recording.decisions.all())
        if decisions and decisions[-1].verdict == Decision.Verdict.REJECT:
            return REASONS[decisions[-1].reason]
    if recording.status == Recording.Status.ACCEPTED:
        if recording.voiced_ms and not recording.credited_ms:
            return REPEAT
        flags = {name: holds for name, holds in flags.items() if not holds}
    return next((advice for name, advice in ADVICE.items() if name in flags), "")


def seconds(ms: int | None) -> float | None:
    return None if ms is None else ms / 1000
