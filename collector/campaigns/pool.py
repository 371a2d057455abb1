from django.db import transaction

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign, PoolEntry
from stimuli.models import Pool


def add_pool(campaign: Campaign, pool: Pool) -> int:
    """Offer a pool's stimuli in a campaign. Returns how many are new to it."""
    new = pool.stimuli.exclude(entries__campaign=campaign).values_list("pk", flat=True)
    entries = [PoolEntry(campaign=campaign, stimulus_id=pk) for pk in new.order_by("pk")]
    PoolEntry.objects.bulk_create(entries, ignore_conflicts=True)
    return len(entries)


@transaction.atomic
def set_retired(entry: PoolEntry, retired: bool, user: User) -> None:
    """A retired stimulus is no longer offered. Its recordings, and those on their way, stay."""
    PoolEntry.objects.filter(pk=entry.pk).update(retired=retired)
    summary = f"{'Retired' if retired else 'Restored'} {entry.stimulus}"
    audit.record(entry.campaign, user, audit.Kind.POOL, summary)
