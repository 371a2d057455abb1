"""Adds a sheet's rows to the wanted list or, on a dry run, says what would become of them.

A local file and its captions are read here, by the command, since a worker may be on another
machine.
"""

import re
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from django.core.files import File

from collector.core.refusals import Gone
from collector.core.storage import files
from collector.ingest.items import Item
from collector.ingest.media import sheet, sources, tracks, wanted_list
from collector.ingest.media.models import Run, Wanted
from collector.ingest.media.outcomes import Failed, NotAdded, Skipped
from collector.ingest.media.sheet import Entry
from collector.ingest.media.tracks import Video
from qc.captions.formats import MAX_BYTES, Unreadable, read_turns

WORD_TIMES = re.compile(rb'<c>|"tOffsetMs"')  # Only speech recognition times each word.
State = Wanted.State


def add_entries(run: Run, folder: Path, entries: list[Entry]) -> None:
    """Save the run, queue its addresses for workers, and take in its local files."""
    remote = [entry for entry in entries if entry.is_address]
    run.save()
    for domain, alike in groupby(remote, key=lambda entry: entry.domain):
        wanted_list.add_addresses(run, ((entry.name, "") for entry in alike), domain)
    for entry in entries:
        if not entry.is_address:
            _add_local_file(run, folder, entry)


def preview_entry(run: Run, folder: Path, entry: Entry) -> str:
    """Describe what would become of an entry. Contact no site, and store nothing."""
    if entry.is_address:
        key = sheet.digest(entry.name, "")
        known = Wanted.objects.filter(campaign=run.campaign, key=key).first()
        return f"so far {known.state}" if known else "would be looked up"
    try:
        item = _read_local_file(folder, entry, run)
    except NotAdded as outcome:
        return f"{outcome.state}: {outcome}"
    turns = f", {len(item.turns):,} turns" if item.turns else ""
    return f"ready, {len(item.words):,} words of {item.captions} captions{turns}"


def _add_local_file(run: Run, folder: Path, entry: Entry) -> None:
    """Take in a local file, unless that was settled earlier, and record the outcome."""
    try:
        path = _resolve_inside(folder, entry.name)
        with path.open("rb") as file:
            content = files.sha256(File(file))
    except (Failed, OSError):
        content = ""  # Reading it, below, fails with the cause.
    wanted, _ = Wanted.objects.update_or_create(
        campaign=run.campaign,
        key=sheet.digest(entry.name, content),
        defaults={"run": run, "address": sources.printable(entry.name, 2000)},
    )
    if content:
        missed = Wanted.objects.filter(campaign=run.campaign, key=sheet.digest(entry.name, ""))
        missed.delete()
    if wanted.state in (State.ADDED, State.DUPLICATE, State.REMOVED):
        return
    try:
        item = _read_local_file(folder, entry, run)
        video = Video("file", entry.media_id or f"file-{content[:12]}", item.path.stem)
        sources.claim(wanted, video)
        sources.queue_video(wanted, video, item)
    except NotAdded as outcome:
        wanted_list.record_outcome(wanted, outcome.state, str(outcome))
    except Gone as gone:
        wanted_list.record_outcome(wanted, State.REMOVED, str(gone))
    else:
        wanted_list.record_outcome(wanted, State.ADDED)


def _read_local_file(folder: Path, entry: Entry, run: Run) -> Item:
    """Build the Item for a local file, with its captions and any turns."""
    language, max_bytes = run.language, run.max_bytes
    try:
        path = _resolve_inside(folder, entry.name)
        if path.stat().st_size > max_bytes:
            raise Failed(f"it is larger than the limit of {max_bytes / 10**6:g} MB")
        name = entry.captions or _find_beside(folder, entry.name, tracks.CAPTION_FORMATS, language)
        if not name:
            raise Skipped(f"it has no caption file in {language} beside it")
        captions = _resolve_inside(folder, name)
        words = sources.read_caption_words(captions, captions.name)
        turns = []
        if name := entry.turns or _find_beside(folder, entry.name, ("rttm",), language):
            with _resolve_inside(folder, name).open("rb") as file:
                turns = read_turns(file.read(MAX_BYTES + 1), name)
        is_timed = WORD_TIMES.search(captions.read_bytes())
        return Item(
            "media",
            path,
            language=language,
            words=words,
            turns=turns,
            domain=entry.domain,
            video_channel=entry.channel,
            captions=entry.kind or ("automatic" if is_timed else "manual"),
            has_video=sources.has_pictures(path) and run.keeps_video,
        )
    except Unreadable as error:
        raise Failed(str(error)) from error
    except OSError as error:
        raise Failed(f"it cannot be read: {error.strerror}") from error


def _resolve_inside(folder: Path, name: str) -> Path:
    """Return the path of a file within the sheet's folder, or raise Failed."""
    try:
        path = (folder / name.replace("\\", "/")).resolve()
    except (ValueError, RuntimeError) as error:
        raise Failed(f"{name} is not a usable path") from error
    if not path.is_relative_to(folder):
        raise Failed(f"{name} is outside the sheet's folder")
    if not path.is_file():
        raise Failed(f"there is no file {name}")
    return path


def _find_beside(folder: Path, name: str, endings: tuple[str, ...], language: str) -> str:
    """Return the name of the best companion file with one of these endings, or "".

    For the language bn, talk.bn.vtt comes before talk.vtt, and talk.en.vtt is never chosen.
    """
    media = Path(name.replace("\\", "/"))
    found = [
        (not tag, endings.index(ending), file)
        for tag, ending, file in _companions(folder / media.parent).get(media.stem, ())
        if ending in endings and (not tag or tracks.is_language(tag, language))
        if not tracks.is_in_another_script(tag, language)
    ]
    return str(media.with_name(min(found)[2])) if found else ""


@lru_cache(maxsize=16)
def _companions(folder: Path) -> dict[str, list[tuple[str, str, str]]]:
    """Map each stem to the language tag, ending and name of the files that may go with it."""
    found: dict[str, list[tuple[str, str, str]]] = {}
    for path in folder.iterdir():
        ending, tagged = path.suffix[1:].lower(), Path(path.stem)
        found.setdefault(path.stem, []).append(("", ending, path.name))
        if tagged.suffix:
            found.setdefault(tagged.stem, []).append((tagged.suffix[1:], ending, path.name))
    return found
