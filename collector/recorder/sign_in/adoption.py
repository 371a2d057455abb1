"""Moves a guest's speakers to an account, each only as its owner says."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from collector.campaigns import access
from collector.campaigns.models import Access, Campaign, RecoveryCode, Speaker
from collector.campaigns.roles import speakers_of
from collector.core.refusals import Refusal
from collector.listening import draws
from collector.payouts import detail_changes
from collector.recordings.merges import merge
from collector.recordings.models import Recording


class Whose(StrEnum):
    ME = "me"
    SOMEONE_ELSE = "someone_else"
    NOT_MINE = "not_mine"


@dataclass(frozen=True)
class Offer:
    """A guest's speaker to ask about."""

    speaker: Speaker
    takes: int
    candidates: list[Speaker]  # The account's speakers, of whom this may be the same person.


@dataclass(frozen=True)
class Answer:
    """The owner's word on who one speaker is, and which candidate to merge them into."""

    speaker: UUID
    whose: str
    into: UUID | None = None


def offers(guest: User, account: User) -> list[Offer]:
    """Return an offer for each person among the guest's speakers."""
    movable = _movable(guest)
    people = movable.exclude(merged_into__in=movable).select_related("campaign")
    return [
        Offer(
            speaker,
            Recording.objects.filter(speaker__in=_with_merged(guest, speaker)).count(),
            _candidates(account, speaker),
        )
        for speaker in people.order_by("pk")
    ]


@transaction.atomic
def adopt(guest: User, account: User, answers: Sequence[Answer]) -> None:
    """Move the guest's speakers to the account, and merge them, as the answers say.

    All of the answers take effect, or none. Repeating them changes nothing.
    """
    campaigns = Campaign.objects.filter(pk__in=_movable(guest).values("campaign"))
    for campaign in campaigns.order_by("pk"):
        campaign.lock()
    # Read once, so that a speaker who moves as "someone else" is no candidate for "me".
    offered = {offer.speaker.uuid: offer for offer in offers(guest, account)}
    me_in: dict[int, Speaker] = {}
    for answer in answers:
        offer = offered.pop(answer.speaker, None)
        if offer is None and not account.speakers.filter(uuid=answer.speaker).exists():
            raise Refusal("unknown_speaker", "That speaker is not this guest's.")
        if offer is None or answer.whose == Whose.NOT_MINE:
            continue
        speaker = offer.speaker
        _move(guest, speaker, account, is_owner=answer.whose == Whose.ME)
        if answer.whose == Whose.ME and not speaker.merged_into_id:
            me = _chosen_candidate(offer, answer.into) or me_in.setdefault(
                speaker.campaign_id, speaker
            )
            merge(speaker, me)
            detail_changes.hold_if_displaced(speaker)
            draws.void_own_team_passes(speaker)


def _movable(guest: User) -> QuerySet[Speaker]:
    """Return the speakers that a guest reaches and no account holds."""
    return speakers_of(guest).exclude(user__is_guest=False)


def _move(guest: User, speaker: Speaker, account: User, *, is_owner: bool) -> None:
    """Give a person to the account. If it is their own, it becomes their way to other phones."""
    moving = access.hand_over(Speaker.objects.filter(pk__in=_with_merged(guest, speaker)), account)
    if is_owner:
        RecoveryCode.objects.filter(speaker__in=moving).delete()
        elsewhere = ~Q(user=guest) | Q(user__on_several_phones=True)
        Access.objects.filter(elsewhere, speaker__in=moving).update(sends_only=True)


def _with_merged(guest: User, speaker: Speaker) -> list[int]:
    """Return the ids of a speaker and of the guest's speakers who are merged into them."""
    held = _movable(guest).filter(Q(pk=speaker.pk) | Q(merged_into=speaker))
    return list(held.values_list("pk", flat=True))


def _candidates(account: User, speaker: Speaker) -> list[Speaker]:
    if speaker.merged_into_id:  # A coordinator has already said who this is.
        return []
    return list(account.speakers.filter(campaign=speaker.campaign, merged_into=None).order_by("pk"))


def _chosen_candidate(offer: Offer, into: UUID | None) -> Speaker | None:
    """Return the candidate that `into` names, or the only one. Refuse to guess among several."""
    matching = [one for one in offer.candidates if into in (None, one.uuid)]
    if len(matching) > 1 or (into and not matching):
        raise Refusal("which_speaker", _("Choose which speaker you are."))
    return matching[0] if matching else None
