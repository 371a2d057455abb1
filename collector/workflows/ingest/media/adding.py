"""A sheet's rows become wanted items or, on a dry run, only a forecast."""

from itertools import groupby
from pathlib import Path

from collector.workflows.ingest.media import addresses, local, wanting
from collector.workflows.ingest.media.models import Run, Wanted
from collector.workflows.ingest.media.outcomes import PassedOver
from collector.workflows.ingest.media.sheet import Entry


def add(run: Run, folder: Path, entries: list[Entry]) -> None:
    remote = [entry for entry in entries if entry.is_address]
    run.save()
    for domain, alike in groupby(remote, key=lambda entry: entry.domain):
        wanting.want(run, ((entry.name, "") for entry in alike), domain)
    for entry in entries:
        if not entry.is_address:
            local.add(run, folder, entry)


def forecast(run: Run, folder: Path, entry: Entry) -> str:
    """Contacts no site, and stores nothing."""
    if entry.is_address:
        key = addresses.digest(entry.name, "")
        known = Wanted.objects.filter(campaign=run.campaign, key=key).first()
        return f"so far {known.state}" if known else "would be looked up"
    try:
        item = local.read(folder, entry, run)
    except PassedOver as outcome:
        return f"{outcome.state}: {outcome}"
    turns = f", {len(item.turns):,} turns" if item.turns else ""
    return f"ready, {len(item.words):,} words of {item.captions} captions{turns}"
