"""The files of an archive, as streams. Each must be read before the next is asked for."""

import gzip
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

from collector.corpus.audio import BLOCK, WIDTH, wav_header
from collector.corpus.clips import Clip


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    blocks: Iterable[bytes]


def wav_entry(name: str, clip: Clip) -> Entry:
    header = wav_header(clip.frames)
    samples = clip.audio.blocks(clip.first, clip.last)
    return Entry(name, len(header) + clip.frames * WIDTH, chain([header], samples))


def text_entry(name: str, text: str) -> Entry:
    data = text.encode()
    return Entry(name, len(data), [data])


def file_entry(name: str, file: IO[bytes]) -> Entry:
    size = file.seek(0, 2)
    file.seek(0)
    return Entry(name, size, iter(lambda: file.read(BLOCK), b""))


def as_json(value: Any) -> str:
    """One line even to `str.splitlines`, which also breaks at these three."""
    text = json.dumps(value, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


class Tables(ExitStack):
    """Manifests that grow on disk while the audio streams past. A name in .gz is compressed."""

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[str, IO[bytes]] = {}
        self._zips: dict[str, gzip.GzipFile] = {}

    def write(self, name: str, text: str) -> None:
        if name not in self._files:
            file = self._files[name] = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            if name.endswith(".gz"):
                self._zips[name] = self.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        (self._zips.get(name) or self._files[name]).write(text.encode())

    def line(self, name: str, *fields: object) -> None:
        self.write(name, " ".join(map(str, fields)) + "\n")

    def json_line(self, name: str, value: Any) -> None:
        self.line(name, as_json(value))

    def entries(self) -> Iterator[Entry]:
        for name, file in self._files.items():
            if name in self._zips:
                self._zips[name].close()
            yield file_entry(name, file)
