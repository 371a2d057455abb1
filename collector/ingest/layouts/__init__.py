"""Tells a collection's layout from its files, and reads it as Items and Problems."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from collector.ingest import profiles
from collector.ingest.items import Item, Problem
from collector.ingest.layouts import commonvoice, kaldi, loose, metadata, parquet, release
from collector.ingest.layouts.folder import Folder, is_audio
from collector.ingest.layouts.inventory import Inventory
from qc.files import InputError

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar")

LAYOUTS = {
    "audio": loose.reader,
    "sheet": metadata.reader,
    "nemo": metadata.reader,
    "kaldi": kaldi.reader,
    "commonvoice": commonvoice.reader,
    "parquet": parquet.reader,
    "batao": release.reader,
}


def read(
    path: Path | str, layout: str = "", questions: Iterable[dict[str, Any]] = ()
) -> tuple[str, Iterable[Item | Problem]]:
    """Return the layout's name, and the collection's items and problems.

    Every table is read through before this returns, so an InputError comes before any item.
    """
    if layout and layout not in LAYOUTS:
        raise InputError(f'There is no layout "{layout}". Choose from {", ".join(LAYOUTS)}.')
    folder = Folder(Path(path), profiles.questions_by_name(questions))
    # Any other way to read a release would bring in what has been withdrawn from it.
    layout = "batao" if release.is_release(folder) else layout or _detect_layout(folder)
    return layout, Inventory(folder, LAYOUTS[layout](folder))


def _detect_layout(folder: Folder) -> str:
    if folder.chosen.lower().endswith(ARCHIVES):
        raise InputError(f"{folder.chosen} is an archive. Unpack it, and give the folder.")
    if is_audio(folder.chosen):
        raise InputError(f"{folder.chosen} is one audio file. Give the folder that holds it.")
    signs = {
        "kaldi": kaldi.directories(folder),
        "commonvoice": commonvoice.tables(folder),
        "nemo": any(_is_nemo(folder, name) for name in folder.named(*metadata.JSON)),
    }
    found = [layout for layout, sign in signs.items() if sign]
    if len(found) > 1:
        raise InputError(f"{folder.root} could be {' or '.join(found)}. Choose with --layout.")
    if found:
        return found[0]
    # Audio files with a sheet stay that, whatever Parquet lies among them.
    has_tables = any(metadata.tables(folder))
    is_bare = bool(folder.chosen) or not any(folder.audio())
    shards = folder.named("*.parquet")
    if any(is_bare or (not has_tables and parquet.lists_audio(folder, it)) for it in shards):
        return "parquet"
    return "sheet" if has_tables else "audio"


def _is_nemo(folder: Folder, name: str) -> bool:
    with suppress(InputError):  # The sheet reader will say what is wrong with it.
        return '"audio_filepath"' in "".join(folder.first_lines(name, 1))
    return False
