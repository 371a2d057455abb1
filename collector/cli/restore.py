"""Fills an empty installation from a backup, as `batao restore`."""

import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collector.cli.database import explain_errors, require_current_database, start_django
from collector.cli.terminal import warn

if TYPE_CHECKING:
    from collector.operations.backup.folder import Manifest
    from collector.operations.backup.restore import Restore


@click.command("restore")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--withdrawals",
    "records",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A later backup folder, or its withdrawals.txt. Can be repeated.",
)
@click.option("--check", is_flag=True, help="Verify every checksum, and change nothing.")
@click.option("--files", is_flag=True, help="Only bring back missing and changed files.")
@click.option("--accept-damage", is_flag=True, help="Go on past the backup's damaged files.")
def command(
    folder: Path, records: tuple[Path, ...], check: bool, files: bool, accept_damage: bool
) -> None:
    """Restore the backup in DIR, less whatever has been withdrawn since."""
    if check + files + bool(records or accept_damage) > 1:
        raise click.UsageError("--check and --files each go with no other option.")
    os.umask(0o077)
    with explain_errors():
        start_django()
        from collector.operations.backup.folder import Folder
        from collector.operations.backup.restore import Restore

        restore = Restore(Folder(folder), warn, accept_damage)
        if check:
            click.echo(
                f"The backup of {_made_at(restore.check())} has {restore.files:,} sound files."
            )
        elif files:
            require_current_database()
            restore.restore_faulty_files()
            click.echo(f"Files brought back: {restore.files:,}.")
        else:
            _print_report(restore, restore.restore_all(records))
    if restore.lost:
        raise click.ClickException(f"Files with no good copy: {restore.lost:,}.")


def _made_at(backup: "Manifest") -> str:
    return f"{datetime.fromisoformat(backup.made_at):%Y-%m-%d %H:%M} UTC"


def _print_report(restore: "Restore", backup: "Manifest") -> None:
    rows = sum(table.rows for table in backup.tables)
    click.echo(
        f"Restored {rows:,} rows, {restore.files:,} files and the secret key, "
        f"as of {_made_at(backup)}.\n"
        f"Speakers withdrawn again: {restore.speakers_withdrawn:,}. "
        f"Other takes deleted again: {restore.takes_deleted:,}.\n"
        "A later withdrawal is known only if this storage survived, or a record that was read "
        "holds it. Repeat any other in the console.\n"
        "Payments made since the backup are not in the ledger. Compare it with the bank's "
        "statement before approving a batch."
    )
    if restore.strays:
        click.echo(
            f"Takes in storage that the backup does not know: {restore.strays:,}. "
            "`batao audit` lists them."
        )
