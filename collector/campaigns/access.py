"""Gives and ends a phone's ways to a speaker: access, and the recovery code that grants it.

A guest stands for one phone. It reaches the speakers that it holds, and those it has access to.
"""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts import codes
from accounts.models import User
from accounts.tokens import digest
from collector.campaigns.models import Access, RecoveryCode, Speaker

CODE_LENGTH = 16  # 77 bits: too many to search for, even with a copy of the digests.


def grant(guest: User, speakers: Iterable[Speaker], *, sends_only: bool = False) -> None:
    """Let a guest reach these speakers, in place of whatever access it had to them."""
    Access.objects.bulk_create(
        (
            Access(user=guest, speaker=speaker, sends_only=sends_only)
            for speaker in speakers
            if speaker.user_id != guest.pk
        ),
        update_conflicts=True,
        update_fields=["sends_only"],
        unique_fields=["user", "speaker"],
    )


def new_code(speaker: Speaker) -> str:
    """Return a new recovery code for the speaker, in place of any earlier one."""
    code = codes.new_code(CODE_LENGTH)
    RecoveryCode.objects.update_or_create(speaker=speaker, defaults={"digest": digest(code)})
    return codes.grouped(code)


def opened_by(code: str) -> list[Speaker]:
    """Return the speakers that a recovery code opens, however it was typed.

    With a speaker come those of the same holder who are merged into them.
    """
    speakers = Speaker.objects.exclude(user__is_active=False)
    named = speakers.filter(recovery_code__digest=digest(codes.normalise(code)))
    opened = Q(pk__in=[])
    for pk, holder in named.values_list("pk", "user"):
        opened |= Q(pk=pk) | Q(merged_into=pk, user=holder, user__isnull=False)
    return list(speakers.filter(opened).select_related("campaign").order_by("pk"))


@transaction.atomic
def sign_out(guest: User, speakers: QuerySet[Speaker]) -> None:
    """Take these speakers off a guest's phone. Their code and their other phones still work."""
    leaving = list(speakers)
    if held := [speaker.pk for speaker in leaving if speaker.user_id == guest.pk]:
        Speaker.objects.filter(pk__in=held).update(user=User.objects.create_guest(), join_key=None)
    guest.access.filter(speaker__in=leaving).delete()


@transaction.atomic
def keep_only(user: User, speakers: QuerySet[Speaker]) -> None:
    """End these speakers' codes, and leave other phones only able to send the takes that wait."""
    kept = hand_over(speakers, user)
    kept.update(join_key=None)
    RecoveryCode.objects.filter(speaker__in=kept).delete()
    user.access.filter(speaker__in=kept).delete()
    Access.objects.filter(speaker__in=kept).update(sends_only=True)


def hand_over(speakers: QuerySet[Speaker], user: User) -> QuerySet[Speaker]:
    """Make this user their holder, and return them. Whoever held one is left with access."""
    holders = {speaker.pk: speaker.user for speaker in speakers}
    moved = Speaker.objects.filter(pk__in=holders)
    moved.update(user=user)
    for speaker in moved.all():
        if holder := holders[speaker.pk]:
            grant(holder, [speaker])
    return moved


def end(speakers: QuerySet[Speaker]) -> None:
    """End every way to these speakers but their holder's."""
    for model in (Access, RecoveryCode):
        model.objects.filter(speaker__in=speakers).delete()
    speakers.update(join_key=None)


def end_for_account(user: User, **_: object) -> None:
    end(user.speakers.all())
