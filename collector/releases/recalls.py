"""Takes withdrawn recordings and speakers out of every release.

Call these in the deleting transaction, under the campaign's lock, before the rows go.
"""

from collections.abc import Iterable

from django.db.models import F

from collector.campaigns.models import Campaign, Speaker
from collector.corpus import texts
from collector.jobs import queue
from collector.recordings.models import Source, public_id
from collector.releases.content import origins_of
from collector.releases.jobs import BUILD_ARCHIVE, ERASE_ARCHIVE
from collector.releases.models import Archive, Item, Member, Release, Withdrawn


def remove_recordings(campaign: Campaign, recording_pks: Iterable[int]) -> None:
    """Remove these recordings from every release. A final release lists them as withdrawn."""
    items = Item.objects.filter(recording__in=list(recording_pks))
    for release in campaign.releases.filter(pk__in=items.values("release")):
        lost = dict(items.filter(release=release).values_list("recording", "duration_ms"))
        if release.state == Release.State.FINAL:
            videos = {pk: o["source"] for pk, o in origins_of(lost).items() if o["source_address"]}
            Withdrawn.objects.bulk_create(
                Withdrawn(release=release, public_id=public_id(pk), media_id=videos.get(pk, ""))
                for pk in lost
            )
        if release.state != Release.State.FREEZING:
            Release.objects.filter(pk=release.pk).update(
                recordings=F("recordings") - len(lost),
                duration_ms=F("duration_ms") - sum(lost.values()),
            )
        _revise(release)
    items.delete()


def silence(recording_pk: int, spans: list[list[float]]) -> None:
    """Silence newly marked personal spans in every release that holds the recording.

    Its frozen text goes too, since that may spell them out.
    """
    for item in Item.objects.filter(recording=recording_pk).select_related("release"):
        if new := [span for span in spans if span not in item.content["silenced"]]:
            item.content |= {"text": "", "pieces": [], "text_state": texts.NONE, "text_model": ""}
            item.content["silenced"] += new
            item.save(update_fields=["content"])
            _revise(item.release)


def mark_unowned(source: Source) -> None:
    """Mark a source's audio as not the lab's own, so that frozen releases stop shipping it."""
    items = Item.objects.filter(recording__source=source, content__unowned=False)
    releases = list(Release.objects.filter(pk__in=items.values("release")))
    while batch := list(items.all()[:500]):
        for item in batch:
            item.content["unowned"] = True
        Item.objects.bulk_update(batch, ["content"])
    for release in releases:
        _revise(release)


def forget_speaker(speaker: Speaker) -> None:
    """Erase the speaker's profile from every release."""
    members = Member.objects.filter(voice__speaker=speaker)
    for member in members.exclude(profile={}).select_related("release"):
        # Takes of theirs that stay in a release go out again without the profile.
        if member.release.items.filter(voice=member.voice_id).exists():
            _revise(member.release)
    members.update(profile={})


def _revise(release: Release) -> None:
    """Supersede the release's archives, and queue the stored ones to be erased and rebuilt.

    A running build finds its row superseded, stops, and erases what it wrote.
    """
    states = Archive.State
    stale = list(release.archives.filter(state__in=[states.BUILDING, states.READY]))
    # Takes withdrawn one after another share a revision that nobody has begun to build.
    release.revision += bool(stale) and release.state == Release.State.FINAL
    release.statistics = ""
    release.save(update_fields=["revision", "statistics"])
    release.archives.filter(state=states.WAITING).update(revision=release.revision)
    release.archives.filter(pk__in=[archive.pk for archive in stale]).update(
        state=states.SUPERSEDED, datasheet=""
    )
    stored = [archive for archive in stale if archive.is_stored]
    for archive in stored:
        queue.enqueue(ERASE_ARCHIVE, archive.pk)
    for archive in stored:
        successor = release.archives.create(
            revision=release.revision, layout=archive.layout, form=archive.form, audio=archive.audio
        )
        queue.enqueue(BUILD_ARCHIVE, successor.pk)
