"""Removes a source: its recordings go, and it is never taken in again."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.privacy import deletion, withdrawal
from collector.recordings.models import Source
from collector.releases import recalls
from collector.statistics import snapshots

BATCH = 200


def remove_source(source: Source, user: User | None) -> int:
    """Erase a source's recordings and speakers, and return how many recordings were erased.

    Calling it again finishes a removal that was cut short.
    """
    campaign = source.campaign
    with transaction.atomic():
        campaign.lock()
        if Source.objects.filter(pk=source.pk, removed_at=None).update(removed_at=timezone.now()):
            summary = f"Removed source {source.media_id or source.pk}"
            audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)
    source.refresh_from_db()
    removed = 0
    while pks := list(source.recordings.values_list("pk", flat=True)[:BATCH]):
        with transaction.atomic():
            campaign.lock()
            deletion.erase(campaign, source.recordings.filter(pk__in=pks))
        removed += len(pks)
    with transaction.atomic():
        campaign.lock()
        _forget_speakers(source)
        snapshots.forget(campaign)
    return removed


def _forget_speakers(source: Source) -> None:
    theirs = source.campaign.speakers.filter(imported_as__startswith=f"{source.pk}:")
    for speaker in theirs:
        recalls.forget_speaker(speaker)
    theirs.update(**withdrawal.BLANK, withdrawn_at=source.removed_at)
