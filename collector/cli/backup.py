"""Makes a private copy of a running installation, as `batao backup`."""

import os
from pathlib import Path

import click

from collector.cli.database import explain_errors, require_current_database
from collector.cli.terminal import warn


@click.command("backup")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only-withdrawals", is_flag=True, help="Only update DIR's record of withdrawals.")
def command(folder: Path, only_withdrawals: bool) -> None:
    """Copy the rows, files and secret key to DIR, or bring the backup there up to date."""
    os.umask(0o077)
    with explain_errors():
        require_current_database()
        from collector.operations.backup.folder import Folder
        from collector.operations.backup.save import Backup

        backup = Backup(Folder(folder), warn)
        backup.make(only_withdrawals)
    if only_withdrawals:
        click.echo(f"The record of withdrawals in {folder} is up to date.")
        return
    click.echo(
        f"Backed up {backup.rows:,} rows to {folder}. Files: {backup.copied:,} copied, "
        f"{backup.kept:,} already there, {backup.dropped:,} dropped."
    )
    if backup.faults:
        raise click.ClickException(
            f"The backup can be restored, but lacks a good copy of {backup.faults:,} of the files. "
            "Run `batao audit`."
        )
