"""Copies the chosen recordings' rows into a release, a batch to a transaction."""

from array import array
from collections.abc import Callable

from django.db import transaction
from django.db.models import Count, Sum

from collector.checks.deep.asking import count_unfinished
from collector.corpus import choosing, placing
from collector.corpus.batching import batches
from collector.corpus.content import contents_of
from collector.corpus.models import Item, Release
from collector.recordings.models import Recording
from collector.refusals import Refusal

BATCH = 500
Progress = Callable[[int], None]


def freeze(release: Release, progress: Progress) -> None:
    empty(release, progress)  # An earlier try may have been cut short.
    chosen = choosing.choose(release.campaign, choosing.Choice(**release.choice))
    unheard = count_unfinished(chosen.recordings)
    done = 0
    # Eight bytes a recording, where paging would sort all that remain for every batch.
    pks = array("q", chosen.recordings.values_list("pk", flat=True).order_by("pk").iterator())
    if not pks:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in chosen.left_out)
        cause = f"Left out: {reasons}." if reasons else "The campaign has no recordings."
        raise Refusal("empty", f"There is nothing to release. {cause}")
    for batch in batches(pks, BATCH):
        done += _add_items(release, batch)
        progress(done)
    placing.add_members(release, lambda: progress(done))
    with transaction.atomic():
        release.campaign.lock()
        totals = release.items.aggregate(
            recordings=Count("pk"), duration_ms=Sum("duration_ms", default=0)
        )
        Release.objects.filter(pk=release.pk).update(
            state=Release.State.FROZEN,
            licence=chosen.licence,
            left_out=chosen.left_out,
            unheard=unheard,
            **totals,
        )


def empty(release: Release, progress: Progress) -> None:
    while pks := list(release.items.values_list("pk", flat=True)[: BATCH * 10]):
        Item.objects.filter(pk__in=pks).delete()
        progress(0)
    release.members.all().delete()


def _add_items(release: Release, pks: list[int]) -> int:
    campaign, contents = release.campaign, contents_of(pks)
    with transaction.atomic():
        campaign.lock()
        # Read again under the lock: a take may have been withdrawn, rejected or marked meanwhile.
        marked = campaign.transcripts.filter(pk__in=pks, personal__isnull=False)
        contents |= contents_of(list(marked.values_list("pk", flat=True)))
        rows = Recording.objects.filter(pk__in=contents).values_list(
            "pk", "status", "duration_ms", "speaker", "speaker__merged_into", "source"
        )
        kept = [
            (pk, duration_ms or 0, merged_into or speaker, source)
            for pk, status, duration_ms, speaker, merged_into, source in rows
            if status == Recording.Status.ACCEPTED
        ]
        speakers = placing.voices_of(campaign, "speaker", {row[2] for row in kept if row[2]})
        sources = placing.voices_of(campaign, "source", {row[3] for row in kept if not row[2]})
        Item.objects.bulk_create(
            Item(
                release=release,
                recording_id=pk,
                voice_id=speakers[person] if person else sources[source],
                duration_ms=duration_ms,
                content=contents[pk],
            )
            for pk, duration_ms, person, source in kept
        )
    return len(kept)
