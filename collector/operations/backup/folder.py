"""A backup folder. Files are kept under their SHA-256, so no later backup can alter one."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from collector.operations.backup import manifest
from collector.operations.backup.manifest import Manifest
from collector.operations.parallel import measure
from collector.refusals import Conflict, Refusal

KEY, INDEX, MARKS = "secret-key", "files.sqlite3", "withdrawals.txt"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_path, self.marks_path = path / "manifest.json", path / MARKS
        self.snapshots, self.files, self.drafts = (
            path / name for name in ("snapshots", "files", "drafts")
        )

    def prepare(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        others = {it.name for it in self.path.iterdir()} - {"lost+found", ".DS_Store"}
        if others and not self.marks_path.exists():
            raise Refusal("in_use", f"{self.path} holds other things. Choose an empty folder.")
        self.path.chmod(0o700)
        self.marks_path.touch(0o600)
        for part in (self.snapshots, self.files, self.drafts):
            part.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def locked(self, writing: bool = False) -> Iterator[None]:
        handle = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(handle, (fcntl.LOCK_EX if writing else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict("busy", f"Another backup or restore is using {self.path}.") from None
            yield
        finally:
            os.close(handle)

    def verified(self) -> tuple[Manifest, Path]:
        last = manifest.read(self.manifest_path)
        snapshot = self.snapshots / last.snapshot
        for name in (KEY, INDEX, *(table.file_name for table in last.tables)):
            path = snapshot / name
            if not path.is_file() or checksum(path) != last.checksums.get(name):
                raise Refusal("damaged", f"The backup is damaged: {path} is missing or changed.")
        return last, snapshot

    def file(self, sha256: str) -> Path:
        return self.files / sha256[:2] / sha256

    def holds(self, sha256: str, size: int | None) -> bool:
        with suppress(FileNotFoundError):
            return self.file(sha256).stat().st_size == size
        return False

    def add(self, chunks: Iterable[bytes]) -> tuple[int, str]:
        handle, draft = tempfile.mkstemp(dir=self.drafts)
        with os.fdopen(handle, "wb") as out:
            size, sha256 = measure(chunks, out.write)
        if not self.holds(sha256, size):  # A flushed copy never gives way to an unflushed one.
            self.file(sha256).parent.mkdir(mode=0o700, exist_ok=True)
            Path(draft).replace(self.file(sha256))
        return size, sha256

    def replace(self, path: Path, content: Iterable[bytes]) -> None:
        """All that was written before is on the disk before this is."""
        handle, draft = tempfile.mkstemp(dir=self.drafts)
        with os.fdopen(handle, "wb") as out:
            out.writelines(content)
        os.sync()  # Once, in place of a flush for each of very many files.
        Path(draft).replace(path)
        os.sync()

    def drop_all_but(self, snapshot: str) -> None:
        for old in self.snapshots.iterdir():
            if old.name != snapshot and old.is_dir():
                shutil.rmtree(old)
        for draft in self.drafts.iterdir():
            draft.unlink()
