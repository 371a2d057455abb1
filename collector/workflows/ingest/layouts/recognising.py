"""Tells a collection's layout from its files."""

from contextlib import suppress

from collector.workflows.ingest.layouts import commonvoice, kaldi, metadata
from collector.workflows.ingest.layouts.folder import Folder, is_audio
from stimuli.report import InputError

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar")


def recognise(folder: Folder) -> str:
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
    return "sheet" if folder.chosen or folder.named(*metadata.TABLES) else "audio"


def _is_nemo(folder: Folder, name: str) -> bool:
    with suppress(InputError):  # The sheet reader will say what is wrong with it.
        return '"audio_filepath"' in next(folder.lines(name), ("", ""))[1]
    return False
