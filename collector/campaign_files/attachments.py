"""Finds the files that a campaign's settings name, and stores their audio and stimuli.

Storing is slow, so it is done before the campaign is locked, and undone if nothing is applied.
"""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from collector.campaign_files import keys
from collector.campaigns.audiences import CampaignScope
from collector.campaigns.choices import refuse_problems
from collector.campaigns.pool import STARTER
from collector.core.refusals import Refusal, TooLarge, refusing_bad_input
from collector.core.storage import files
from collector.operations.inventory import OWNERS
from collector.recorder.spoken_texts import store_spoken
from stimuli.importing import ImportReport, import_stimuli
from stimuli.models import Pool

MAX_BYTES = 100_000_000  # Of a sheet or of audio.
Progress = Callable[[int, int], None]


@dataclass
class Source:
    """One entry of `stimuli`, and what has been read from it."""

    name: str
    path: Path
    options: dict[str, Any]
    scope: CampaignScope | None = None
    report: ImportReport = field(default_factory=ImportReport)


class Attachments:
    """The files in a campaign file's folder, or else those that were uploaded with a request."""

    def __init__(
        self, folder: Path | None = None, uploads: Mapping[str, IO[bytes]] | None = None
    ) -> None:
        self.folder, self.uploads = folder, uploads or {}
        self.pool: Pool | None = None
        self._contents: dict[str, bytes] = {}
        self._stored: set[str] = set()
        self._uncaptioned: dict[int, str] = {}  # Earlier pictures' categories, by id.

    def sheet(self, name: str) -> tuple[str, bytes]:
        """Return the file's own name, whose ending tells its format, and its bytes."""
        if name not in self._contents:
            if self.folder:
                with self._path(name, is_file=True).open("rb") as file:
                    data = file.read(MAX_BYTES + 1)
            elif name in self.uploads:
                data = self.uploads[name].read(MAX_BYTES + 1)
            else:
                cause = f"No file “{name[:100]}” came with the request."
                raise Refusal("invalid", f"{cause} Send it as a multipart field of that name.")
            if len(data) > MAX_BYTES:
                raise TooLarge("too_large", f"{name} is over {MAX_BYTES // 10**6} MB.")
            self._contents[name] = data
        return Path(name).name, self._contents[name]

    def store_audio(self, name: str) -> str:
        """Return the name in storage of this file's audio. No name is no audio."""
        if not name:
            return ""
        stored = store_spoken(io.BytesIO(self.sheet(name)[1]))
        self._stored.add(stored)
        return stored

    def sources(self, listed: list[Any]) -> list[Source]:
        """Return the entries of `stimuli` that name files."""
        found: list[Source] = []
        for entry in (each for each in listed if each != STARTER):
            keys.require(entry, (str, dict), "stimuli")
            given = entry if isinstance(entry, dict) else {"path": entry}
            options = keys.cleaned(given, keys.SOURCE, {}, "stimuli")
            with keys.naming("stimuli"):
                if not self.folder:
                    advice = "Upload any others to the campaign's imports."
                    raise Refusal("invalid", f"Through the API it can only be {STARTER}. {advice}")
                path = self._path(name := options.pop("path", ""))
                if "captions" in options:
                    options["captions"] = self._path(options["captions"])
            if any(it.path == path for it in found):
                advice = 'List it once, with several answers in a limit, as in "Gaya; Patna".'
                raise Refusal("invalid", f"stimuli: {name} is listed twice. {advice}")
            found.append(Source(Path(name).as_posix(), path, options))
        return found

    def store_stimuli(self, slug: str, source: Source, progress: Progress | None) -> None:
        """Import a source into a pool that no campaign offers yet. Refuse it if any row is bad."""
        if not self.pool:
            self.pool = Pool.objects.get_or_create(name=f"campaign file {slug}")[0]
            bare = self.pool.stimuli.filter(kind="picture", captions=[])
            self._uncaptioned = dict(bare.values_list("pk", "category"))
        options = {key: source.options.get(key) for key in ("captions", "sample")}
        with refusing_bad_input("invalid"):
            source.report = import_stimuli(
                source.path,
                self.pool,
                kind=source.options.get("kind", ""),
                scope=source.scope,
                progress=progress,
                **options,
            )
        self._stored |= {each.audio for each in source.report.placements.values() if each.audio}
        refuse_problems([f"{problem}." for problem in source.report.problems])

    def discard(self) -> None:
        """Delete what was stored, as far as no campaign has come to use it."""
        if self.pool:
            for pk in self.pool.stimuli.exclude(captions=[]).values_list("pk", flat=True):
                if (category := self._uncaptioned.get(pk)) is not None:
                    self.pool.stimuli.filter(pk=pk).update(captions=[], category=category)
            unused = self.pool.stimuli.filter(entries=None, recordings=None)
            self._stored |= set(unused.exclude(rendition="").values_list("rendition", flat=True))
            unused.delete()
            Pool.objects.filter(pk=self.pool.pk, stimuli=None).delete()
        folders = {name.partition("/")[0] for name in self._stored}
        owners = (owner for owner in OWNERS if owner.folder in folders)
        owned = {file.name for owner in owners for _row, file in owner.owned()}
        for name in self._stored - owned:
            files.delete(name)

    def _path(self, name: str, is_file: bool = False) -> Path:
        assert self.folder
        if not name:
            raise Refusal("invalid", "Give a path.")
        path = self.folder / name
        if not (path.is_file() if is_file else path.exists()):
            cause = f"There is no {'file' if is_file else 'file or folder'} {path}."
            raise Refusal("invalid", f"{cause} Paths start at the campaign file's folder.")
        return path
