"""Reads an earlier collection, whatever its layout, as Items and Problems."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from collector.workflows.ingest import profiles
from collector.workflows.ingest.items import Item, Problem
from collector.workflows.ingest.layouts import commonvoice, kaldi, loose, metadata, release
from collector.workflows.ingest.layouts.accounting import Account
from collector.workflows.ingest.layouts.folder import Folder
from collector.workflows.ingest.layouts.recognising import recognise
from stimuli.report import InputError

LAYOUTS = {
    "audio": loose.reader,
    "sheet": metadata.reader,
    "nemo": metadata.reader,
    "kaldi": kaldi.reader,
    "commonvoice": commonvoice.reader,
    "batao": release.reader,
}


def read(
    path: Path | str, layout: str = "", questions: Iterable[dict[str, Any]] = ()
) -> tuple[str, Iterable[Item | Problem]]:
    """Every table has been read through by the time this returns, so InputError comes first."""
    if layout and layout not in LAYOUTS:
        raise InputError(f'There is no layout "{layout}". Choose from {", ".join(LAYOUTS)}.')
    folder = Folder(Path(path), profiles.by_name(questions))
    # Any other way to read a release would bring in what has been withdrawn from it.
    layout = "batao" if release.is_release(folder) else layout or recognise(folder)
    return layout, Account(folder, LAYOUTS[layout](folder))
