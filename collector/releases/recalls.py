"""Recalls what releases may no longer hand out: recordings, personal spans and profiles.

Every recall supersedes the release's archives, and is never taken back: a recording that is cleared
afterwards goes into later releases. Call these in the transaction that gives the cause, under the
campaign's lock, and before any rows go.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import F

from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker
from collector.corpus import texts
from collector.jobs import queue
from collector.recognisers import recalls as trained_models
from collector.recordings.models import Source, public_id
from collector.releases.content import Content, origins_of
from collector.releases.jobs import BUILD_ARCHIVE, ERASE_ARCHIVE
from collector.releases.models import Archive, Item, Member, Release, Withdrawn
from collector.review import objections
from collector.transcripts.gold_clips import Passage
from collector.transcripts.masking import Mask
from collector.transcripts.models import Transcript

Spans = list[list[float]]


def remove_recordings(campaign: Campaign, recording_pks: Iterable[int]) -> None:
    """Remove these recordings from every release, and recall the models that learnt them."""
    pks = list(recording_pks)
    trained_models.recall_recordings(pks)
    holding = Item.objects.filter(recording__in=pks).values("release")
    for release in campaign.releases.filter(pk__in=holding):
        remove_from(release, pks)


def remove_from(release: Release, recording_pks: Iterable[int]) -> None:
    """Remove those of these recordings that one release holds."""
    items = release.items.filter(recording__in=recording_pks)
    if not (lost := dict(items.values_list("recording", "duration_ms"))):
        return
    if release.state != Release.State.FREEZING:
        Release.objects.filter(pk=release.pk).update(
            recordings=F("recordings") - len(lost),
            duration_ms=F("duration_ms") - sum(lost.values()),
        )
    _recall(release, {pk: [] for pk in lost})
    items.delete()


def remove_objected(sender: Campaign, recordings: Iterable[Any], **_signal: object) -> None:
    """Remove from every release those of a campaign's recordings that stand objected to."""
    if objected := list(objections.recordings().filter(recording__in=recordings)):
        remove_recordings(sender, objected)


def silence(transcript: Transcript) -> None:
    """Take a transcript's personal spans out of the audio and text of every release.

    A recording that was recalled for them gets the transcript's text once that is verified.
    """
    pk, marks = transcript.pk, merged(transcript.personal or [])
    trained_models.recall_spans(pk, marks)
    items = list(Item.objects.filter(recording=pk).select_related("release__campaign"))
    if not items:
        return
    document: Any = transcript.document
    mask, whole = Mask(document), texts.texts_of([pk])[pk]
    for item in items:
        frozen = item.content
        parts = [Passage(pk, *span) for span in frozen.get("parts", [])]
        best = texts.text_in(parts) if parts else whole
        item.content = _masked(frozen, mask) | {"silenced": merged(frozen["silenced"] + marks)}
        is_recalled = item.content["silenced"] != merged(frozen["silenced"]) or (
            _words_of(item.content) != _words_of(frozen)
        )
        # A silence that is no longer marked must not get its words back.
        fits = best.state == texts.VERIFIED and item.content["silenced"] == marks
        if fits and (is_recalled or item.release.withdrawn.filter(recording=pk).exists()):
            verified = {"text": best.text, "pieces": best.pieces, "turns": best.turns}
            standard = mask.standard_texts(best.standard_texts, best.pieces)
            item.content |= verified | {"standard_texts": standard, "text_state": best.state}
        if is_recalled:
            _recall(item.release, {pk: item.content["silenced"]})
        elif _words_of(item.content) != _words_of(frozen):
            revise(item.release)
        else:
            continue
        item.save(update_fields=["content"])


def list_silenced(recording_pk: int) -> None:
    """List a recording that an earlier version may have silenced without saying so.

    That version left it with no text, in a revised release.
    """
    items = Item.objects.filter(
        recording=recording_pk, release__revision__gt=0, content__text_state=texts.NONE
    )
    for item in items.exclude(release__withdrawn__recording=recording_pk):
        if item.content["silenced"]:
            _recall(item.release, {recording_pk: merged(item.content["silenced"])})


def mark_unowned(source: Source) -> None:
    """Mark a source's audio as not the lab's own, so that frozen releases stop shipping it."""
    items = Item.objects.filter(recording__source=source, content__unowned=False)
    releases = list(Release.objects.filter(pk__in=items.values("release")))
    while batch := list(items.all()[:500]):
        for item in batch:
            item.content["unowned"] = True
        Item.objects.bulk_update(batch, ["content"])
    for release in releases:
        revise(release)


def forget_speaker(speaker: Speaker) -> None:
    """Erase the speaker's profile from every release."""
    members = Member.objects.filter(voice__speaker=speaker)
    for member in members.exclude(profile={}).select_related("release"):
        # Takes of theirs that stay in a release go out again without the profile.
        if member.release.items.filter(voice=member.voice_id).exists():
            revise(member.release)
    members.update(profile={})


def revise(release: Release) -> None:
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
            revision=release.revision,
            layout=archive.layout,
            form=archive.form,
            audio=archive.audio,
            rate=archive.rate,
        )
        queue.enqueue(BUILD_ARCHIVE, successor.pk)


def merged(spans: Spans) -> Spans:
    """Return the spans in order, with those that meet joined."""
    joined: Spans = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined


def _masked(content: Content, mask: Mask) -> dict[str, Any]:
    """Return the content without the marked words.

    Only verified text keeps its other words. A draft can be too far from what was said to align.
    """
    if content["text_state"] != texts.VERIFIED:
        wordless = {"text": "", "pieces": [], "standard_texts": []}
        return {**content, **wordless, "text_state": texts.NONE, "text_model": ""}
    pieces = mask.pieces(content["pieces"])
    return {
        **content,
        "text": " ".join(it[2] for it in pieces if it[2]),
        "pieces": pieces,
        "standard_texts": mask.standard_texts(content.get("standard_texts", []), pieces),
    }


def _words_of(content: Mapping[str, Any]) -> tuple[str, list[str]]:
    return content["text"], content.get("standard_texts", [])


def _recall(release: Release, spans_of: Mapping[int, Spans]) -> None:
    """Revise the release and, if anyone can have a copy, list these recordings and log that.

    A recording with no spans is recalled whole.
    """
    revise(release)
    if release.state != Release.State.FINAL:
        return
    origins = origins_of([pk for pk, spans in spans_of.items() if not spans])
    videos = {pk: origin["source"] for pk, origin in origins.items() if origin["source_address"]}
    Withdrawn.objects.bulk_create(
        Withdrawn(
            release=release,
            revision=release.revision,
            recording_id=pk,
            public_id=public_id(pk),
            media_id=videos.get(pk, ""),
            spans=spans,
        )
        for pk, spans in spans_of.items()
    )
    what = public_id(min(spans_of)) if len(spans_of) == 1 else f"{len(spans_of):,} recordings"
    summary = f"Recalled {what} from {release.label}. Its page lists who has a copy."
    audit_log.record(release.campaign, None, audit_log.Kind.CAMPAIGN, summary)
