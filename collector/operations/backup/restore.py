"""Restores a backup in one transaction, so that no half-restored installation is ever served."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import connection, transaction

from collector.core import environment
from collector.core.parallel import in_threads
from collector.core.refusals import Refusal
from collector.core.storage import files, store
from collector.core.storage.files import size_and_sha256
from collector.core.storage.folder import FolderStorage
from collector.operations.audit import Audit
from collector.operations.backup import marks, schema, tables
from collector.operations.backup.folder import INDEX, KEY, Entry, Folder, Index, Manifest, checksum
from collector.operations.inventory import Claim, Inventory
from collector.privacy.models import Upload

# Banks and downloaders know these rows by number, including rows made after the backup.
NUMBERS_KNOWN_OUTSIDE = ("payouts_payment", "recordings_recording", "campaigns_speaker")


@dataclass
class Restore:
    """One run of a restore or a check, and its counts."""

    folder: Folder
    warn: Callable[[str], None]
    accept_damage: bool = False
    files: int = 0
    lost: int = 0
    strays: int = 0
    speakers_withdrawn: int = 0
    takes_deleted: int = 0

    def restore_all(self, records: Iterable[Path] = ()) -> Manifest:
        """Restore the rows, files and key, less what the backup's marks or `records` erase."""
        with self.folder.locked():
            backup, snapshot = self.folder.verified()
            schema.require_known(backup.migrations, backup.version)
            known = set().union(*map(marks.read, [self.folder.marks_path, *records]))
            key = _usable_key(snapshot / KEY)
            # SQLite changes a schema in a transaction only if foreign keys were turned off before.
            with connection.constraint_checks_disabled(), transaction.atomic():
                tables.allow_long_work()
                schema.clear(backup)
                settings.SECRET_KEY = key
                _load_rows(backup, snapshot)
                # Before the files, so that a withdrawn voice is never written.
                self.speakers_withdrawn, self.takes_deleted = marks.apply(known)
                # These were on their way in, and may have been acknowledged since.
                Upload.objects.all().delete()
                connection.check_constraints()
                self._put_files(snapshot)
                with (snapshot / KEY).open("rb") as source:
                    FolderStorage(settings.DATA_DIR).save("secret-key", File(source))
        return backup

    def restore_faulty_files(self) -> None:
        """Bring back the files that the audit finds missing or changed, in a live installation.

        The checks that waited for them start again, and a working copy that the backup lacks is
        made from its original.
        """
        with self.folder.locked(), closing(Index(self.folder.verified()[1] / INDEX)) as index:
            for claim in (fault.claim for fault in Audit().faults() if fault.claim):
                entry = index.get(claim.file.name)
                if (
                    entry
                    and claim.file.matches(entry.size, entry.sha256)
                    and self._put_file(claim, entry)
                ):
                    self.files += 1
                    if claim.owner.restored:
                        claim.owner.restored(claim.row, claim.stored_size is not None)
                else:
                    self._do_without(claim)

    def check(self) -> Manifest:
        """Verify every checksum in the backup, and change nothing."""
        with self.folder.locked():
            backup, snapshot = self.folder.verified()
            schema.require_known(backup.migrations, backup.version)
            marks.read(self.folder.marks_path)
            with closing(Index(snapshot / INDEX)) as index:
                for entry, sound in in_threads(lambda it: (it, self._is_sound(it)), index):
                    self.files += sound
                    if not sound:
                        self._report_lost(f"{entry.name} ({self.folder.file(entry.sha256)})")
        return backup

    def _put_files(self, snapshot: Path) -> None:
        with closing(Inventory()) as inventory, closing(Index(snapshot / INDEX)) as index:
            inventory.add_owned()
            inventory.add_stored(store().walk())
            wanted = ((claim, index.get(claim.file.name)) for claim in inventory.needed())
            for claim, entry, done in in_threads(lambda it: (*it, self._put_file(*it)), wanted):
                self.files += done
                if done:
                    continue
                if entry and not self.accept_damage:
                    raise Refusal(
                        "damaged",
                        f"The backup is damaged: {self.folder.file(entry.sha256)} is missing or "
                        "changed. No row was restored. To do without it, add --accept-damage.",
                    )
                self._do_without(claim)
            self.strays = sum(it.name.startswith("originals/") for it in inventory.unowned())

    def _put_file(self, claim: Claim, entry: Entry | None) -> bool:
        """Make sure that storage has a good copy of a file. Return False if none can be had."""
        if claim.stored_size is not None:  # From an interrupted run, or the storage survived.
            with suppress(FileNotFoundError):
                size, sha256 = size_and_sha256(store().chunks(claim.file.name))
                trusted = entry is None or claim.file.sha256 or sha256 == entry.sha256
                if trusted and claim.file.matches(size, sha256):
                    return True
        if entry is None or not self._is_sound(entry):
            return False
        with self.folder.file(entry.sha256).open("rb") as source:
            files.save(entry.name, File(source))
        return True

    def _is_sound(self, entry: Entry) -> bool:
        path = self.folder.file(entry.sha256)
        return path.is_file() and checksum(path) == entry.sha256

    def _do_without(self, claim: Claim) -> None:
        if claim.owner.repair:
            claim.owner.repair(claim.row)
        else:
            self._report_lost(claim.file.name)

    def _report_lost(self, name: str) -> None:
        self.lost += 1
        self.warn(f"The backup has no good copy of {name}.")


def _load_rows(backup: Manifest, snapshot: Path) -> None:
    """Migrate to the backup's schema, load its tables, then migrate to today's."""
    schema.migrate(to=backup.migrations)
    # Far more than can have been handed out since, and more again at each later restore.
    age_s = int(time.time() - datetime.fromisoformat(backup.made_at).timestamp())
    gap = tables.RESTORE_SKIPS + max(age_s, 0)
    for table in backup.tables:
        if table.name in NUMBERS_KNOWN_OUTSIDE:
            table = replace(table, last_serial=table.last_serial + gap)
        with (snapshot / table.file_name).open("rb") as source:
            tables.load(table, source)
    schema.migrate()


def _usable_key(path: Path) -> str:
    """Return the backup's secret key. Refuse if BATAO_SECRET_KEY is set to another.

    Links, sessions and the hashes that find a shared bank account all depend on the key.
    """
    key = path.read_bytes().decode()
    if settings.SECRET_KEY not in (key, environment.secret_key(settings.DATA_DIR)):
        message = f"BATAO_SECRET_KEY is not the backup's key. Set it to the contents of {path}."
        raise Refusal("other_key", message)
    return key
