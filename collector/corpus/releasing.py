"""What a coordinator does with releases, from a page or from `batao export`."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from django.db import transaction
from django.db.models import Max

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign
from collector.corpus import assembling, building, choosing, freezing, packing
from collector.corpus.forms import FORMS
from collector.corpus.layouts import LAYOUTS
from collector.corpus.models import Archive, Release
from collector.corpus.withdrawals import BUILD_ARCHIVE
from collector.jobs import queue
from collector.refusals import Conflict, Refusal


@transaction.atomic
def start(
    campaign: Campaign,
    user: User | None,
    choice: choosing.Choice,
    layout: str,
    form: str = "whole",
    *,
    audio: str = Archive.Audio.OWNED,
    stored: bool = True,
) -> Archive:
    """A new release and its first archive, whose build freezes it."""
    choosing.check(campaign, choice)
    campaign.lock()
    number = campaign.releases.aggregate(last=Max("number", default=0))["last"] + 1
    release = campaign.releases.create(number=number, choice=asdict(choice))
    audit.record(campaign, user, audit.Kind.CAMPAIGN, f"Started release {number}")
    return add_archive(release, layout, form, audio=audio, stored=stored)


@transaction.atomic
def add_archive(
    release: Release,
    layout: str,
    form: str,
    *,
    audio: str = Archive.Audio.OWNED,
    stored: bool = True,
) -> Archive:
    for kind, name, known in [
        ("format", layout, [*LAYOUTS]),
        ("form", form, [*FORMS]),
        ("choice of audio", audio, Archive.Audio.values),
    ]:
        if name not in known:
            raise Refusal("invalid", f"“{name}” is not a {kind}. Use {', '.join(known)}.")
    release.campaign.lock()
    release.refresh_from_db()
    busy = release.archives.filter(state__in=building.UNDER_WAY)
    if release.state == Release.State.FREEZING and busy.exists():
        raise Conflict("freezing", f"Release {release.number} is still being frozen.")
    same = release.archives.filter(layout=layout, form=form, audio=audio, is_stored=stored)
    same.filter(state=Archive.State.FAILED).delete()
    if stored and same.exclude(state=Archive.State.SUPERSEDED).exists():
        raise Conflict("exists", f"Release {release.number} has that archive already.")
    archive = release.archives.create(
        revision=release.revision, layout=layout, form=form, audio=audio, is_stored=stored
    )
    if stored:
        queue.enqueue(BUILD_ARCHIVE, archive.pk, lane="slow")
    return archive


def write_folder(
    archive: Archive, folder: Path, also: Callable[[int], None], *, absolute_paths: bool = False
) -> None:
    progress = building.reporter(archive, also)
    try:
        packing.require_empty(folder)
        with packing.unfinished_folder(folder) as draft:
            building.begin(archive, progress)
            root = f"{folder}/" if absolute_paths else ""
            packing.write_files(assembling.entries(archive, progress, root), draft)
            with transaction.atomic():
                building.finish(archive)
                archive.downloads.create()
                packing.publish(draft, folder, last=assembling.CHECKSUMS)
    except BaseException as error:
        building.fail(archive, str(error) or "The export was interrupted.")
        raise


def discard(release: Release, user: User | None) -> None:
    """Only one that never became final: nobody can hold a copy of that."""
    with transaction.atomic():
        release.campaign.lock()
        release.refresh_from_db()
        if release.state == Release.State.FINAL:
            raise Conflict("final", f"Release {release.number} is final, so it stays.")
        release.archives.all().delete()
        Release.objects.filter(pk=release.pk).update(state=Release.State.FREEZING)
        summary = f"Discarded the unfinished release {release.number}"
        audit.record(release.campaign, user, audit.Kind.CAMPAIGN, summary)
    freezing.empty(release, lambda _done: None)
    release.delete()
