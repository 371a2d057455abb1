"""Reads a Batao release in any layout. Each has a table of every clip's exact text and profile."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from collector.ingest.items import Embedded, Item, Problem
from collector.ingest.layouts import json_tables, parquet
from collector.ingest.layouts.folder import Folder, Unusable, is_audio
from collector.ingest.layouts.rows import LeftOut, Reader, Row
from collector.ingest.scratch import DiskDict, DiskSet
from collector.releases.sentence_splits import EXTRA
from qc.captions.formats import read_turns
from qc.files import InputError

CHECKSUMS, WITHDRAWN, SOURCES = "SHA256SUMS", "withdrawn.txt", "sources.jsonl"
_TABLES = ("clips.jsonl", "metadata.json", "metadata.jsonl", "_manifest.json", ".jsonl.gz")
_SHARD = ".parquet"
_NOT_ANSWERS = ("speaker_gender", "speaker_age_band")


def is_release(folder: Folder) -> bool:
    return CHECKSUMS in folder.files and any(
        line.endswith(f" {WITHDRAWN}") for _where, line in folder.lines(CHECKSUMS)
    )


def reader(folder: Folder) -> Reader:
    return _Release(folder).rows


class _Release:
    """A release's tables, checked against its checksums and its list of withdrawals."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._sums = DiskDict((line[66:], line[:64]) for _where, line in folder.lines(CHECKSUMS))
        # A later release's list may have been put in its place.
        self._withdrawn = DiskSet(line.strip() for _where, line in folder.lines(WITHDRAWN))
        self._tables = [name for name in self._sums if name.endswith((*_TABLES, _SHARD))]
        if not self._tables or not any(is_audio(it) or it.endswith(_SHARD) for it in self._sums):
            raise InputError("This release holds no audio, so there is nothing to bring in.")
        try:
            for name in self._tables:
                self._verify(name)
        except Unusable as fault:
            raise InputError(f"{fault}.") from None
        for name in self._sums:  # The others only repeat what its tables of clips say.
            folder.mark_read(name)
        sources = self._objects(SOURCES) if SOURCES in self._sums else ()
        self._unowned = {each["source"] for _where, each in sources if not each["owned"]}
        if folder.chosen in self._tables:
            self._tables = [folder.chosen.replace("recordings_", "supervisions_")]

    def rows(self) -> Iterator[Row | LeftOut | Problem]:
        for name in self._tables:
            table = json_tables.Table(self._folder, name)
            for where, clip, embedded in self._clips(name):
                asked = [it for it in clip if it.startswith("speaker_") and it not in _NOT_ANSWERS]
                answers = {key.removeprefix("speaker_"): clip.pop(key) for key in asked}
                for row in table.rows(where, clip):
                    if isinstance(row, Problem):
                        yield row
                    elif cause := self._why_left_out(clip):
                        yield LeftOut(row["file"], row.base)
                        yield Problem(where, f"{clip['id']} is {cause}")
                    else:
                        is_owned = clip.get("source") not in self._unowned
                        complete = partial(self._complete, is_owned)
                        yield replace(row, answers=answers, embedded=embedded, complete=complete)

    def _why_left_out(self, clip: dict[str, Any]) -> str:
        if any(clip.get(key, "") in self._withdrawn for key in ("id", "recording", "source")):
            return "withdrawn"
        # It would take its speaker's split.
        return "of a sentence from another split" if clip.get("split") == EXTRA else ""

    def _clips(self, name: str) -> Iterator[tuple[str, dict[str, Any], Embedded | None]]:
        if name.endswith(_SHARD):
            for where, cells, _path, embedded in parquet.records(self._folder, name):
                yield where, cells | {"file": name}, embedded and replace(embedded, data=b"")
        elif name.startswith("supervisions_"):  # Lhotse's two manifests run in step.
            recordings = self._objects(name.replace("supervisions_", "recordings_"))
            for (where, supervision), (_, recording) in zip(
                self._objects(name), recordings, strict=True
            ):
                own = {key: supervision[key] for key in ("id", "text", "speaker", "language")}
                file = {"file": recording["sources"][0]["source"]}
                yield where, supervision["custom"] | own | file, None
        elif not name.startswith("recordings_"):
            yield from ((where, clip, None) for where, clip in self._objects(name))

    def _objects(self, name: str) -> Iterator[json_tables.LocatedObject]:
        for found in json_tables.read_lines(self._folder, name):
            if isinstance(found, Problem):
                raise InputError(f"{found.where}: {found.cause}.")
            yield found

    def _complete(self, is_owned: bool, item: Item) -> Item:
        """Verify an item's audio, and add its timed text, its turns and whether it is owned."""
        item = replace(item, is_owned=is_owned)
        if not item.embedded:
            self._verify(item.path.relative_to(self._folder.root).as_posix())
        timed, rttm = f"sstt/{item.key}.json", f"rttm/{item.key}.rttm"
        if timed in self._sums:
            self._verify(timed)
            segments = json.loads(self._folder.path(timed).read_bytes())["segments"]
            worded = [each for each in segments if each["text"]]
            item = replace(
                item,
                pieces=[[s["start"], s["end"], s["text"], s["speaker"]] for s in worded],
                standard_text="\n".join(each.get("standard_text", "") for each in worded),
            )
        if rttm in self._sums:
            self._verify(rttm)
            if data := self._folder.data(rttm):
                item = replace(item, turns=read_turns(data, rttm))
        return item

    def _verify(self, name: str) -> None:
        if name not in self._folder.files:
            raise Unusable(f"{name} is in {CHECKSUMS} but not in the folder")
        try:
            with self._folder.path(name).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise Unusable(f"{name} cannot be read: {error.strerror}") from None
        if digest != self._sums.get(name):
            raise Unusable(f"{name} does not match {CHECKSUMS}. Copy the release again")
