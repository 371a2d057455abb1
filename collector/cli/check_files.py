"""Which files `batao check` reads, and what it names the ones that it writes."""

from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from qc.audio.suffixes import AUDIO_SUFFIXES


def audio_files(paths: Iterable[Path], out: Path | None) -> tuple[list[Path], int]:
    """The files to check, in order, and how many others the folders held."""
    files, passed_over = [], 0
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [each for each in sorted(path.rglob("*")) if _is_input(each, path, out)]
        audio = [each for each in inside if each.suffix.lower() in AUDIO_SUFFIXES]
        files += audio
        passed_over += len(inside) - len(audio)
    return files, passed_over


def _is_input(file: Path, folder: Path, out: Path | None) -> bool:
    if not file.is_file() or any(part.startswith(".") for part in file.relative_to(folder).parts):
        return False
    # What an earlier run wrote inside the folder would come back as duplicates.
    if out and folder.resolve() in out.resolve().parents:
        return out.resolve() not in file.resolve().parents
    return True


def wav_paths(files: list[Path], out: Path) -> list[Path]:
    """STEM.wav for each file, or STEM-2.wav and so on where another file has that name."""
    # Names are compared without case, as macOS and Windows compare them.
    stems = {file.stem.casefold() for file in files}
    inputs = {str(file.resolve()).casefold() for file in files}
    taken: set[str] = set()
    wavs = []
    for file in files:
        numbered = (f"{file.stem}-{number}" for number in count(2))
        for stem in chain([file.stem], (each for each in numbered if each.casefold() not in stems)):
            wav = out / f"{stem}.wav"
            if stem.casefold() not in taken and str(wav.resolve()).casefold() not in inputs:
                break
        taken.add(stem.casefold())
        wavs.append(wav)
    return wavs
