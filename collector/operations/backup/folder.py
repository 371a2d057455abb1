"""Reads and writes a backup folder: its manifest, its files, and each snapshot's index of them.

Files are kept under their SHA-256, so no later backup can alter one.
"""

import fcntl
import hashlib
import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from collector.core.refusals import Conflict, Refusal
from collector.core.storage.files import size_and_sha256
from collector.operations.backup.tables import Table

FORMAT = 1
KEY, INDEX, MARKS = "secret-key", "files.sqlite3", "withdrawals.txt"


@dataclass
class Manifest:
    """What one finished backup holds. Writing this file is what finishes it."""

    version: str  # Batao's.
    made_at: str
    snapshot: str
    migrations: list[str]  # Each as "app.name".
    tables: list[Table]
    checksums: dict[str, str] = field(default_factory=dict)  # Of the snapshot's files.
    format: int = FORMAT

    def rows(self, *tables: str) -> int:
        return sum(table.rows for table in self.tables if table.name in tables)

    def as_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_path, self.marks_path = path / "manifest.json", path / MARKS
        self.snapshots, self.files, self.partial_files = (
            path / name for name in ("snapshots", "files", "drafts")
        )

    def prepare(self) -> None:
        """Create the folder and make it private. Refuse one that holds other things."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        others = {it.name for it in self.path.iterdir()} - {"lost+found", ".DS_Store"}
        if others and not self.marks_path.exists():
            raise Refusal("in_use", f"{self.path} holds other things. Choose an empty folder.")
        self.path.chmod(0o700)
        self.marks_path.touch(0o600)
        for part in (self.snapshots, self.files, self.partial_files):
            part.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def locked(self, writing: bool = False) -> Iterator[None]:
        """Hold the folder's lock, alone if `writing`. Refuse, rather than wait, if it is taken."""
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
        """Return the manifest and its snapshot's path, once the snapshot's checksums agree."""
        last = read_manifest(self.manifest_path)
        snapshot = self.snapshots / last.snapshot
        for name in (KEY, INDEX, *(table.file_name for table in last.tables)):
            path = snapshot / name
            if not path.is_file() or checksum(path) != last.checksums.get(name):
                raise Refusal("damaged", f"The backup is damaged: {path} is missing or changed.")
        return last, snapshot

    def file(self, sha256: str) -> Path:
        return self.files / sha256[:2] / sha256

    def holds(self, sha256: str, size: int | None) -> bool:
        """Tell whether a file with this hash and size is here. Its bytes are not read."""
        with suppress(FileNotFoundError):
            return self.file(sha256).stat().st_size == size
        return False

    def add(self, chunks: Iterable[bytes]) -> tuple[int, str]:
        """Store a stream under its hash, and return its size and that hash."""
        handle, partial = tempfile.mkstemp(dir=self.partial_files)
        with os.fdopen(handle, "wb") as out:
            size, sha256 = size_and_sha256(chunks, out.write)
        if not self.holds(sha256, size):  # A flushed copy never gives way to an unflushed one.
            self.file(sha256).parent.mkdir(mode=0o700, exist_ok=True)
            Path(partial).replace(self.file(sha256))
        return size, sha256

    def replace(self, path: Path, content: Iterable[bytes]) -> None:
        """Write a file in one step, after all that was written before it is on the disk."""
        handle, partial = tempfile.mkstemp(dir=self.partial_files)
        with os.fdopen(handle, "wb") as out:
            out.writelines(content)
        os.sync()  # Once, in place of a flush for each of very many files.
        Path(partial).replace(path)
        os.sync()

    def drop_all_but(self, snapshot: str) -> None:
        """Delete every other snapshot, and every partial file."""
        for old in self.snapshots.iterdir():
            if old.name != snapshot and old.is_dir():
                shutil.rmtree(old)
        for partial in self.partial_files.iterdir():
            partial.unlink()


class Entry(NamedTuple):
    """One file of a snapshot: its name in storage, and which bytes it had."""

    name: str
    size: int
    sha256: str
    stored_at: float | None


class Index:
    """A snapshot's list of files, in SQLite. With no path, it is empty."""

    def __init__(self, path: Path | None) -> None:
        finished = path is not None and path.exists()
        address = f"{path.resolve().as_uri()}?immutable={finished:d}" if path else ""
        self.rows = sqlite3.connect(address, uri=True)
        if not finished:
            self.rows.executescript("""
                PRAGMA journal_mode = OFF;
                PRAGMA synchronous = OFF;
                CREATE TABLE files (name PRIMARY KEY, size, sha256, stored_at) WITHOUT ROWID;
                CREATE INDEX by_content ON files (sha256);
            """)

    def close(self) -> None:
        self.rows.commit()
        self.rows.close()

    def add(self, entry: Entry) -> None:
        self.rows.execute("INSERT INTO files VALUES (?, ?, ?, ?)", entry)

    def get(self, name: str) -> Entry | None:
        row = self.rows.execute("SELECT * FROM files WHERE name = ?", [name]).fetchone()
        return Entry(*row) if row else None

    def uses(self, sha256: str) -> bool:
        return bool(self.rows.execute("SELECT 1 FROM files WHERE sha256 = ?", [sha256]).fetchone())

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry._make, self.rows.execute("SELECT * FROM files"))


def read_manifest(path: Path) -> Manifest:
    """Return the manifest at `path`, or refuse one that is missing, damaged or too new."""
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise too_new(fields["version"])
        return Manifest(**fields | {"tables": [Table(**table) for table in fields["tables"]]})
    except FileNotFoundError:
        raise Refusal("no_backup", f"There is no finished backup in {path.parent}.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise Refusal("damaged", f"The backup is damaged: {path} cannot be read.") from error


def too_new(version: str) -> Refusal:
    return Refusal(
        "too_new", f"A newer Batao ({version}) made this backup. Upgrade this one first."
    )


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
