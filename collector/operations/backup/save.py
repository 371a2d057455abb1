"""Makes a backup: the rows as of one moment, then the files that they own."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db.models import Model
from django.utils import timezone

from collector.campaigns.models import Campaign, Speaker
from collector.core.parallel import in_threads
from collector.core.refusals import Refusal
from collector.core.storage import store
from collector.operations.backup import folder, marks, schema, tables
from collector.operations.backup.folder import INDEX, KEY, Entry, Folder, Index, Manifest, checksum
from collector.operations.inventory import Claim, Inventory
from collector.recordings.models import Recording, Tombstone

# The rows of each group never get fewer in one installation.
GROWING: list[list[type[Model]]] = [[Campaign], [Speaker], [Recording, Tombstone]]


@dataclass
class Backup:
    """One run of a backup, and its counts."""

    folder: Folder
    warn: Callable[[str], None]
    rows: int = 0
    copied: int = 0
    kept: int = 0
    dropped: int = 0
    faults: int = 0

    def make(self, only_withdrawals: bool = False) -> None:
        """Update the record of withdrawals, then add a snapshot and drop the one before."""
        if self.folder.path.resolve().is_relative_to(settings.MEDIA_ROOT):
            raise Refusal("inside", "A backup cannot go among the files that it copies.")
        self.folder.prepare()
        with self.folder.locked(writing=True):
            finished = self.folder.manifest_path.exists()
            last = folder.read_manifest(self.folder.manifest_path) if finished else None
            marks.update(self.folder)  # First, so that even an interrupted run passes them on.
            if not only_withdrawals:
                self.folder.drop_all_but(last.snapshot if last else "")
                self._add_snapshot(last)

    def _add_snapshot(self, last: Manifest | None) -> None:
        now = timezone.now()
        snapshot = Path(tempfile.mkdtemp(prefix=f"{now:%Y%m%d-%H%M%S}-", dir=self.folder.snapshots))
        with closing(Inventory()) as inventory:
            with tables.consistent_read():
                made = Manifest(
                    version("batao"),
                    now.isoformat(),
                    snapshot.name,
                    schema.applied(),
                    _dump_tables(snapshot),
                )
                inventory.add_owned()
            if last:
                self._refuse_if_behind(made, last)
            inventory.add_stored(store().walk())
            with closing(self._index_of(last)) as before, closing(Index(snapshot / INDEX)) as index:
                self._copy_files(inventory, before, index)
        marks.update(self.folder)  # Those of the takes that went before they could be copied.
        (snapshot / KEY).write_bytes(settings.SECRET_KEY.encode())
        made.checksums = {path.name: checksum(path) for path in snapshot.iterdir()}
        self.folder.replace(self.folder.manifest_path, [made.as_bytes()])
        self.rows = sum(table.rows for table in made.tables)
        self._drop_unused(snapshot)

    def _refuse_if_behind(self, made: Manifest, last: Manifest) -> None:
        """Refuse to replace a backup that has another key, or more than this database has.

        A nightly backup of a wiped or mistaken database would erase the only good copy.
        """
        groups = [[model._meta.db_table for model in group] for group in GROWING]
        key = self.folder.snapshots / last.snapshot / KEY
        other_key = key.exists() and key.read_bytes() != settings.SECRET_KEY.encode()
        if other_key or any(made.rows(*names) < last.rows(*names) for names in groups):
            self.folder.drop_all_but(last.snapshot)
            why = (
                "another secret key" if other_key else "speakers or takes that this database lacks"
            )
            message = f"The backup in {self.folder.path} has {why}, so it was left as it is."
            raise Refusal("other", f"{message} Restore it, or back up to a new folder.")

    def _index_of(self, last: Manifest | None) -> Index:
        """Return the last backup's index, or an empty one if that is missing or damaged."""
        path = self.folder.snapshots / last.snapshot / INDEX if last else None
        sound = last and path and path.exists() and checksum(path) == last.checksums.get(INDEX)
        return Index(path if sound else None)

    def _copy_files(self, inventory: Inventory, before: Index, index: Index) -> None:
        wanted = ((claim, before.get(claim.file.name)) for claim in inventory.needed())
        for claim, entry, copied in in_threads(lambda both: self._copy_file(*both), wanted):
            if entry:
                index.add(entry)
                self.copied, self.kept = self.copied + copied, self.kept + (not copied)
            if not (entry and claim.file.matches(entry.size, entry.sha256)) and claim.is_current():
                self.faults += 1
                self.warn(f"{claim.file.name} is {'changed' if entry else 'missing'} in storage.")

    def _copy_file(self, claim: Claim, earlier: Entry | None) -> tuple[Claim, Entry | None, bool]:
        """Copy a file unless the backup holds it. Return its entry, and whether it was copied.

        A good copy is never replaced by a changed one, nor dropped for a missing one.
        """
        file = claim.file
        # An interrupted run's originals are found by the hash in their rows.
        earlier = earlier or Entry(file.name, file.size or 0, file.sha256, None)
        good = earlier.sha256 and file.matches(earlier.size, earlier.sha256)
        held = earlier if good and self.folder.holds(earlier.sha256, earlier.size) else None
        if held and (file.sha256 or held.stored_at == claim.stored_at):
            return claim, held, False
        try:
            size, sha256 = self.folder.add(store().chunks(file.name))
        except FileNotFoundError:
            return claim, held, False
        if held and not file.matches(size, sha256):
            return claim, held, False
        return claim, Entry(file.name, size, sha256, claim.stored_at), True

    def _drop_unused(self, snapshot: Path) -> None:
        self.folder.drop_all_but(snapshot.name)
        with closing(Index(snapshot / INDEX)) as index:
            for group in self.folder.files.glob("??"):  # Not one glob, which keeps every path.
                for path in group.iterdir():
                    if not index.uses(path.name):
                        path.unlink()
                        self.dropped += 1


def _dump_tables(snapshot: Path) -> list[tables.Table]:
    every = tables.installed()
    for table in every:
        with (snapshot / table.file_name).open("wb") as out:
            tables.dump(table, out)
    return every
