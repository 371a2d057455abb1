"""Says what the holder of a copy must do about each recalled recording, and who holds one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from collector.releases.models import Download, Release, Withdrawn
from collector.releases.packing import Entry, as_json, text_entry
from collector.releases.recalls import Spans, merged

WITHDRAWN, RECALLS = "withdrawn.txt", "recalls.jsonl"
DELETE, REPLACE = "delete", "replace"


@dataclass(frozen=True)
class Recall:
    """One recording's recalls, taken together."""

    id: str
    video: str  # Its own id, if the recording is a video that must be deleted.
    is_erased: bool
    spans: Spans  # With none, the whole recording is recalled.
    revision: int  # Copies from before this revision are affected.

    @property
    def action(self) -> str:
        return REPLACE if self.spans else DELETE

    @property
    def cause(self) -> str:
        """Why, for coordinators alone: an archive does not say."""
        if self.is_erased:
            return "Withdrawn or erased"
        if self.spans:
            return "Words marked as personal"
        return "Rejected, objected to or under another licence"


def of_release(release: Release) -> list[Recall]:
    """Return what was recalled from this release, the latest first."""
    return sorted(_combined(release.withdrawn.all()), key=lambda it: (-it.revision, it.id))


def for_archive(release: Release) -> list[Recall]:
    """Return what an archive of this release lists: the recalls of all that had its language.

    A recording that it holds, as after a rejection was undone, is listed only for its silences.
    """
    rows = Withdrawn.objects.filter(release__campaign=release.campaign_id)
    if not release.is_draft:  # It does not name what only a draft ever held.
        rows = rows.filter(release__is_draft=False)
    if release.language:
        rows = rows.filter(release__language__in=["", release.language])
    items = release.items.filter(recording__in=rows.values("recording"))
    held = dict(items.values_list("recording__recalls__public_id", "content__silenced"))
    return [
        replace(it, spans=merged(held[it.id]), video="") if it.id in held else it
        for it in _combined(rows)
        if held.get(it.id, True)
    ]


def entries(recalls: list[Recall]) -> Iterator[Entry]:
    """Yield the list as bare ids, and again with the action for each."""
    names = [it.id for it in recalls] + sorted({it.video for it in recalls} - {""})
    yield text_entry(WITHDRAWN, "".join(f"{name}\n" for name in names))
    rows = ({"recording": it.id, "action": it.action, "spans": it.spans} for it in recalls)
    yield text_entry(RECALLS, "".join(f"{as_json(row)}\n" for row in rows))


def actions_for(downloads: Iterable[Download], recalls: list[Recall]) -> Iterator[dict[str, int]]:
    """Yield, for each download, how many of its recordings need each action."""
    totals = sorted(Counter((it.action, it.revision) for it in recalls).items())
    for download in downloads:
        needed: Counter[str] = Counter()
        for (action, revision), count in totals:
            needed[action] += count * (download.archive.revision < revision)
        yield dict(+needed)


def _combined(rows: QuerySet[Withdrawn]) -> list[Recall]:
    """Return one recall for each recording, in the order of ids. Deleting outranks silencing."""
    found: dict[str, Recall] = {}
    fields = ("public_id", "media_id", "recording", "spans", "revision")
    for name, video, recording, spans, revision in rows.order_by("pk").values_list(*fields):
        earlier = found.get(name)
        if earlier and spans:
            spans = earlier.spans and merged(earlier.spans + spans)
        video = video or (earlier.video if earlier else "")
        found[name] = Recall(name, video, recording is None, spans if recording else [], revision)
    return [found[name] for name in sorted(found)]
