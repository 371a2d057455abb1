"""Takes videos out: a re-upload that the fingerprint found, or one that is removed by its id."""

from django.db import transaction
from django.db.models import Q

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.ingest.media.models import Wanted
from collector.ingest.removal import remove_source
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.runner import run_job
from collector.privacy import deletion
from collector.privacy.jobs import ERASE_FILES
from collector.recordings.models import Flag, Recording, Source

State = Wanted.State


def drop_reupload(lease: Lease) -> None:
    """Erase a recording flagged as a copy of an earlier one, unless a person has decided on it."""
    flags = Flag.objects.select_related("recording__campaign")
    flag = flags.filter(recording=lease.job.subject, name="duplicate").first()
    if flag is None or (copy := flag.recording) is None:
        return lease.abandon()
    with transaction.atomic():
        copy.campaign.lock()
        lease.finish()
        first = Recording.objects.filter(uuid=flag.evidence["of"]).first()
        if first and not copy.decisions.exists():  # A person's verdict stands.
            name = first.source.media_id if first.source else ""
            cause = f"it has the same audio as {name or 'an earlier recording'}"
            Wanted.objects.filter(source=copy.source_id).update(state=State.DUPLICATE, cause=cause)
            deletion.erase(copy.campaign, Recording.objects.filter(pk=copy.pk))
    return None


def sources_named(name: str, campaign: Campaign | None) -> list[Source]:
    """Return the sources with this video id or address, or refuse if there are none.

    A video that was seen but not fetched gets an unsaved source, so that it can be barred.
    """
    where = Q(campaign=campaign) if campaign else Q()
    named = (Q(media_id=name) | Q(address=name)) & ~Q(media_id="") & where
    found = {source.pk: source for source in Source.objects.filter(named)}
    seen = Wanted.objects.filter(named).values_list("campaign", "media_id").distinct()
    for campaign_id, media_id in seen:
        same = Source.objects.filter(campaign=campaign_id, media_id=media_id)
        bar = Source(campaign_id=campaign_id, media_id=media_id, name=media_id, is_owned=False)
        found |= {source.pk or -campaign_id: source for source in same or [bar]}
    if not found:
        message = f'No video has the id or address "{name}". `batao media status --all` lists them.'
        raise Refusal("unknown", message)
    return list(found.values())


def remove_video(source: Source) -> int:
    """Remove a video for good, and return how many recordings were erased."""
    if source.pk is None:
        source.save()
    erased = remove_source(source, None)
    same = Wanted.objects.filter(campaign=source.campaign_id, media_id=source.media_id)
    # One that is being fetched finds out by itself, and frees its site's place.
    same.exclude(state=State.FETCHING).update(state=State.REMOVED, cause="")
    return erased


def erase_files_now() -> None:
    """Run the due jobs that erase files, so that a removal need not wait for a server."""
    for pk in list(queue.due().filter(kind=ERASE_FILES).values_list("pk", flat=True)):
        run_job(pk)
