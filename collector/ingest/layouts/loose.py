"""Reads a folder of audio alone. A .txt or .lab of the same name is a file's transcript."""

import posixpath
from collections.abc import Iterator

from collector.ingest.items import Problem
from collector.ingest.layouts.folder import Folder, is_audio
from collector.ingest.layouts.rows import SPLITS, LeftOut, Reader, Row
from qc.files import InputError


def reader(folder: Folder) -> Reader:
    names = sorted(filter(is_audio, folder.files))
    if not names:
        raise InputError(f"{folder.root} holds no audio files.")

    def rows() -> Iterator[Row | LeftOut | Problem]:
        for name in names:
            top = name.partition("/")[0].lower()
            cells = {"file": name, "split": SPLITS.get(top, "")}
            try:
                yield Row(name, "", cells | {"transcript": _transcript(folder, name)})
            except InputError as error:
                yield from (LeftOut(name, ""), Problem(name, str(error)))

    return rows


def _transcript(folder: Folder, name: str) -> str:
    stem = posixpath.splitext(name)[0]
    for beside in (f"{stem}.txt", f"{stem}.lab"):
        if beside in folder.files:
            return " ".join(line.strip() for _where, line in folder.lines(beside))
    return ""
