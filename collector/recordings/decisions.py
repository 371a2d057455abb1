"""Records a person's verdicts on recordings, and undoes them."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.dispatch import Signal
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.roles import speakers_of
from collector.core.refusals import Conflict, Gone, NotAllowed, Refusal
from collector.recordings import credit
from collector.recordings.models import Decision, Recording

# The speaker reads these. Gender, pauses and a soft voice are never reasons.
REASONS = {
    "no_speech": _("No speech could be heard"),
    "duplicate": _("The same audio was sent before"),
    "unclear": _("The words could not be made out"),
    "off_topic": _("It was not about the picture or question"),
    "wrong_language": _("It was in another language"),
    "repeating": _("The same words were repeated"),
    "reading": _("It was read aloud or played from a device"),
    "other_speaker": _("Someone else was speaking"),
    "objectionable": _("It was offensive"),
    "personal": _("It held personal information"),
    "late": _("It was recorded after the campaign stopped"),
    "misread": _("It was not the sentence on the screen"),
}
RECALLING = ("objectionable", "personal")  # These take a recording out of the releases made so far.
# Only staff see these, and they never touch credit.
TAGS = {
    "soft_voice": "Soft voice",
    "long_pauses": "Long pauses",
    "noise": "Noise",
    "chatter": "Chatter",
    "echo": "Echo",
    "stretching": "Stretched words",
    "gender": "Check gender",
    "age": "Check age",
    "same_voice": "Voice heard before",
}
# Sent by a campaign, under its lock, with the `recordings` that got a verdict, opinion or undo.
decided = Signal()


@transaction.atomic
def decide(
    campaign: Campaign,
    recordings: Sequence[Recording],
    user: User,
    verdict: str,
    reason: str = "",
    *,
    tags: Iterable[str] = (),
    seen: Mapping[int, int] | None = None,
) -> None:
    """Record one verdict on all of these recordings or on none, and settle their credit.

    `seen` holds the version of each recording that the user was shown.
    """
    reason, tags = validate_reason(verdict, reason), validate_tags(tags)
    current = _lock_for_decision(campaign, recordings, user, seen)
    if not current:
        return
    Decision.objects.bulk_create(
        Decision(recording=recording, user=user, verdict=verdict, reason=reason, tags=tags)
        for recording in current
    )
    credit.settle(current)
    why = f" ({reason.replace('_', ' ')})" if reason else ""
    _log(campaign, user, f"{verdict.capitalize()}ed{why}", current)
    decided.send(campaign, recordings=current)


@transaction.atomic
def undo(
    campaign: Campaign, recording: Recording, user: User, *, seen: Mapping[int, int] | None = None
) -> None:
    """Restore what stood before the standing decision. Each call goes one further back."""
    current = _lock_for_decision(campaign, [recording], user, seen)
    latest = list(not_undone().filter(recording=recording).order_by("-pk")[:2])
    if not latest:
        raise Conflict("undecided", "This recording has no decision to undo.")
    before = latest[1] if len(latest) > 1 else Decision()
    recording.decisions.create(
        user=user, undoes=latest[0], verdict=before.verdict, reason=before.reason, tags=before.tags
    )
    credit.settle(current)
    _log(campaign, user, f"Undid the decision to {latest[0].verdict}", current)
    decided.send(campaign, recordings=current)


def standing() -> QuerySet[Decision]:
    """Return the decision in force on each decided recording, as its author made it."""
    return not_undone().filter(~decided_again())


def decided_again() -> Exists:
    """Match the decisions that a later one, not undone, has replaced."""
    return Exists(not_undone().filter(recording=OuterRef("recording"), pk__gt=OuterRef("pk")))


def not_undone() -> QuerySet[Decision]:
    """Return the decisions that are not undos and have not been undone."""
    # Not `undoes=None`: SQLite would take that index for a unique one, and walk all its nulls.
    return Decision.objects.exclude(undoes__isnull=False).filter(undone_by=None)


def versions(recordings: Sequence[Recording]) -> dict[int, int]:
    """Return a number for each recording that changes with every decision and undo."""
    rows = Decision.objects.filter(recording__in=recordings).values_list("recording")
    return {r.pk: 0 for r in recordings} | dict(rows.annotate(Max("pk")).order_by())


def validate_reason(verdict: str, reason: str) -> str:
    """Return the reason to store: a known one for a rejection, and none for an acceptance."""
    if verdict not in Decision.Verdict.values:
        raise Refusal("invalid", "Choose accept or reject.")
    if verdict == Decision.Verdict.REJECT and reason not in REASONS:
        raise Refusal("invalid", "Choose a reason: the speaker will see it.")
    return reason if verdict == Decision.Verdict.REJECT else ""


def validate_tags(tags: Iterable[str]) -> list[str]:
    """Return the tags in their usual order, and refuse an unknown one."""
    chosen = set(tags)
    if unknown := chosen - TAGS.keys():
        raise Refusal("invalid", f"“{min(unknown)}” is not a tag. Use {', '.join(TAGS)}.")
    return [tag for tag in TAGS if tag in chosen]


def _lock_for_decision(
    campaign: Campaign, recordings: Sequence[Recording], user: User, seen: Mapping[int, int] | None
) -> list[Recording]:
    """Take the campaign's lock and reload the recordings, if this user may decide them."""
    if any(recording.campaign_id != campaign.pk for recording in recordings):
        raise Refusal("other_campaign", "That recording belongs to another campaign.")
    campaign.lock()
    wanted = {recording.pk for recording in recordings}
    current = list(Recording.objects.filter(pk__in=wanted).select_related("speaker"))
    if len(current) < len(wanted):
        raise Gone("deleted", "A recording was deleted meanwhile. Nothing was changed.")
    own = {speaker.person_id for speaker in speakers_of(user)}
    if any(take.speaker and take.speaker.person_id in own for take in current):
        raise NotAllowed("own_take", "Nobody reviews their own takes. Ask another reviewer.")
    if seen is not None and versions(current) != seen:
        which = "this recording" if len(current) == 1 else "one of these recordings"
        raise Conflict("stale", f"Someone decided {which} meanwhile. Nothing was changed.")
    return current


def _log(campaign: Campaign, user: User, what: str, recordings: list[Recording]) -> None:
    speakers: set[Speaker] = {take.speaker for take in recordings if take.speaker}
    count = len(recordings)
    which = f"recording {recordings[0].uuid.hex[:8]}" if count == 1 else f"{count} recordings"
    whose = f" of {', '.join(sorted(map(str, speakers)))}" if speakers else ""
    only = speakers.pop() if len(speakers) == 1 else None
    audit_log.record(campaign, user, audit_log.Kind.DECISION, f"{what}: {which}{whose}.", only)
