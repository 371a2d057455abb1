"""Fetch model files once, pinned by SHA-256. After that nothing here needs a network."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from qc.hub import FetchProgress, OnHub

PIP_TIMEOUT_S = 120


class ModelUnavailable(Exception):
    """A model file is not here and could not be fetched. Never the recording's fault."""


@dataclass(frozen=True)
class InWheel:
    """A file in its makers' wheel, from whichever index pip is set to. Nothing is installed."""

    requirement: str
    member: str

    def download(self, target: Path, progress: FetchProgress | None = None) -> None:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-input", "--retries=1"]
        wheel_only = ["--no-deps", "--only-binary=:all:", f"--dest={target.parent}"]
        done = subprocess.run(
            [*pip, *wheel_only, self.requirement],
            capture_output=True,
            text=True,
            timeout=PIP_TIMEOUT_S,
        )
        if done.returncode:
            raise OSError(done.stderr.strip().rpartition("\n")[2])
        with zipfile.ZipFile(next(target.parent.glob("*.whl"))) as wheel:
            size = target.write_bytes(wheel.read(self.member))
        if progress:
            progress(target.name, size, size)

    def __str__(self) -> str:
        return f"{self.member} from the wheel of {self.requirement}"


@dataclass(frozen=True)
class ModelFile:
    name: str
    sha256: str
    origin: InWheel | OnHub


def models_dir() -> Path:
    chosen = os.environ.get("BATAO_MODELS_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("batao") / "models"


def fetch(model: ModelFile, progress: FetchProgress | None = None) -> Path:
    """Return the path of the model's file, downloading it first if it is missing or damaged."""
    path = models_dir() / model.name
    try:
        if not (path.is_file() and sha256_of(path) == model.sha256):
            _download(model, path, progress)
    except (OSError, KeyError, zipfile.BadZipFile, subprocess.TimeoutExpired) as why:
        raise ModelUnavailable(
            f"Could not fetch the model {model.name}: {why}. Try again with a network connection, "
            f"or save {model.origin} as {path} (BATAO_MODELS_DIR chooses the folder)."
        ) from why
    return path


def _download(model: ModelFile, path: Path, progress: FetchProgress | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A folder of our own and one rename, so that no other process sees half a file.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fetching-") as scratch:
        fetched = Path(scratch) / path.name
        model.origin.download(fetched, progress)
        if sha256_of(fetched) != model.sha256:
            raise OSError(f"the download's SHA-256 is not {model.sha256}")
        fetched.replace(path)


def build_once(target: Path, build: Callable[[Path], None], progress: FetchProgress | None) -> None:
    """Have `build` fill an empty folder that then becomes `target`, unless that is there already.

    Of several processes one builds, and the others call `progress` while they wait.
    """
    lock, scratch = FileLock(f"{target}.lock"), target.with_name(f".fetching-{target.name}")
    while not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=2)
        except Timeout:
            if progress:
                progress(target.name, 0, 0)
            continue
        try:
            if not target.is_dir():
                shutil.rmtree(scratch, ignore_errors=True)  # A killed process can leave gigabytes.
                scratch.mkdir()
                build(scratch)
                scratch.rename(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            lock.release()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
