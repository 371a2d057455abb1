"""Corrects the licence that a source was taken in under."""

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.core.refusals import Conflict
from collector.corpus import licences
from collector.corpus.bounded_batches import batches
from collector.ingest.media.models import Run
from collector.ingest.sources import checked_licence
from collector.recognisers.recalls import recall_recordings
from collector.recordings.models import Source
from collector.releases import recalls
from collector.releases.building import UNDER_WAY
from collector.releases.models import Release

BATCH = 500
# What `batao ingest` and `batao media add` store when they are given no basis.
DEFAULT_BASES = ("Used under its licence, {}.", "Licence: {}")


@transaction.atomic
def correct_licence(source: Source, name: str, user: User | None, *, with_alike: bool) -> int:
    """Give a source another licence, and return how many sources changed.

    `with_alike` changes all that share its present one, videos still to be fetched included.
    Releases made under the wrong licence lose their recordings, and models are recalled.
    """
    campaign, licence = source.campaign, checked_licence(name)
    campaign.lock()
    source.refresh_from_db()
    if campaign.releases.filter(state=Release.State.FREEZING, archives__state__in=UNDER_WAY):
        raise Conflict("freezing", "A release is being frozen. Try again once it is built.")
    wrong, changed = source.licence, [source]
    if with_alike:
        changed = [it for it in campaign.sources.all() if licences.same(it.licence, wrong)]
        for run in Run.objects.filter(campaign=campaign):
            if licences.same(run.licence, wrong):
                _relabel(run, licence)
    for each in changed:
        _relabel(each, licence)
    if not licences.same(wrong, licence):
        recall_recordings(
            campaign.recordings.filter(source__in=changed).values_list("pk", flat=True)
        )
    for release in campaign.releases.all():
        if not licences.same(release.licence, licence):
            held = release.items.filter(recording__source__in=changed)
            for batch in batches(list(held.values_list("recording", flat=True)), BATCH):
                recalls.remove_from(release, batch)
    which = f"source {source.pk}" if len(changed) == 1 else f"{len(changed):,} sources"
    summary = f"Corrected the licence of {which} from {wrong} to {licence}"
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)
    return len(changed)


def _relabel(row: Source | Run, licence: str) -> None:
    for basis in DEFAULT_BASES:
        if row.legal_basis == basis.format(row.licence):
            row.legal_basis = basis.format(licence)
    row.licence = licence
    row.save(update_fields=["licence", "legal_basis"])
