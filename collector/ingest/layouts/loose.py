"""Reads a folder of audio with no table. Any text lies beside it."""

from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.rows import SPLITS, Reader, Row
from qc.files import InputError


def reader(folder: Folder) -> Reader:
    if not any(folder.audio()):
        refused = next((f" {name} {cause}." for name, cause in folder.refused.items()), "")
        raise InputError(f"{folder.root} holds no audio files.{refused}")
    return lambda: (
        Row(name, "", {"file": name, "split": SPLITS.get(name.partition("/")[0].lower(), "")})
        for name in folder.audio()
    )
