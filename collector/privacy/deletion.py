"""Deletes takes: their rows at once, and their files by a job, which an outage cannot drop."""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest

from collector.campaigns.models import Campaign, Speaker
from collector.checks import erased_takes, fingerprint_index
from collector.checks.jobs import COPY_SEARCH, DEEP_CHECK, FAST_CHECK, REDRAFT
from collector.checks.voices import summarise
from collector.core.storage import files
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.listening import draws
from collector.payouts import erasures
from collector.payouts.books import Books
from collector.privacy import erasure_marks
from collector.privacy.jobs import ERASE_FILES
from collector.recordings import credit
from collector.recordings.models import KeptCredit, Recording, Tombstone
from collector.releases import recalls


@transaction.atomic
def delete_take(recording: Recording) -> None:
    """Erase one take, and update its speaker's voice summary."""
    recording.campaign.lock()
    erase(recording.campaign, Recording.objects.filter(pk=recording.pk))
    if recording.speaker:
        summarise(recording.speaker)


def erase(campaign: Campaign, recordings: QuerySet[Recording]) -> None:
    """Delete takes, leave their tombstones and queue the removal of their files.

    Pay that they earned stands, and so they are not paid for again if they are sent again. Call it
    in a transaction, under the campaign's lock.
    """
    takes = list(recordings.select_related("speaker", "consent"))
    if not takes:
        return
    pks = [take.pk for take in takes]
    people = list(Speaker.objects.filter(pk__in={t.speaker.person_id for t in takes if t.speaker}))
    for person in people:
        own = [take for take in takes if take.speaker and take.speaker.person_id == person.pk]
        erased_takes.remember(campaign, _paid_or_claimed(person, own))
        erasures.keep_pay(person, own)
        draws.forget_takes(person, pks)
    recalls.remove_recordings(campaign, pks)
    _leave_tombstones(campaign, takes)
    for take in takes:
        fingerprint_index.remove(take)
    kinds = [FAST_CHECK, COPY_SEARCH, DEEP_CHECK, REDRAFT]
    Job.objects.filter(kind__in=kinds, subject__in=pks).delete()
    _lower_recorded_counts(campaign, takes)
    Recording.objects.filter(pk__in=pks).delete()
    for person in people:
        credit.settle_speaker(person)


def erase_files(lease: Lease) -> None:
    """Run the job that marks a deleted take in storage and removes its files."""
    tombstone = Tombstone.objects.get(pk=lease.job.subject)
    erasure_marks.save(erasure_marks.mark_name(erasure_marks.TAKE, tombstone.uuid))
    erased_takes.hash_unsearched(tombstone, lease.extend)
    # What storage would only hide stays listed, for the daily sweep to try again.
    hidden = [name for name in tombstone.files if not files.delete(name)]
    with transaction.atomic():
        lease.finish()
        tombstone.files = hidden
        tombstone.save(update_fields=["files"])


def _paid_or_claimed(person: Speaker, takes: list[Recording]) -> list[Recording]:
    """Return those of a person's takes that count toward their pay or their volunteer's fee."""
    books = Books(person.campaign, person)
    if not any(rates.pays_anyone for rates in books.rates.values()):
        return []
    earns = books.qualified or any(books.earned.values()) or books.committed
    rows = KeptCredit.objects.filter(speaker__in=books.speakers).values_list("takes", flat=True)
    kept = {int(pk) for row in rows for pk in row}

    def counts(take: Recording) -> bool:
        if take.credited_ms:
            return bool(earns) or take.pk in kept
        # An overpayment is money for takes that have lost their credit since.
        if books.adjustment(person.pk):
            return True
        return take.pk in kept and take.status != Recording.Status.REJECTED

    return list(filter(counts, takes))


def _leave_tombstones(campaign: Campaign, takes: list[Recording]) -> None:
    tombstones = Tombstone.objects.bulk_create(
        Tombstone(uuid=take.uuid, campaign=campaign, files=[take.original_name, take.working_name])
        for take in takes
    )
    queue.enqueue_all(ERASE_FILES, [tombstone.pk for tombstone in tombstones])


def _lower_recorded_counts(campaign: Campaign, takes: list[Recording]) -> None:
    """Subtract these takes from the pool's count of recordings for each stimulus."""
    by_count = defaultdict(list)
    for stimulus, count in Counter(t.stimulus_id for t in takes if t.stimulus_id).items():
        by_count[count].append(stimulus)
    for count, stimuli in by_count.items():
        campaign.pool.filter(stimulus__in=stimuli).update(
            recorded=Greatest(F("recorded") - count, 0)
        )
