"""Fetches the audio of a release that holds only ids, as `batao rebuild`."""

from collections import Counter
from pathlib import Path

import click

from collector.cli.terminal import echo, printable
from qc.files import InputError


@click.command("rebuild")
@click.argument("release", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Gets audio/ and rebuilt.jsonl.",
)
@click.option(
    "--pause",
    metavar="SECONDS",
    type=click.IntRange(0, 3600),
    default=10,
    show_default=True,
    help="Between visits to one site.",
)
@click.option(
    "--max-mb",
    metavar="N",
    type=click.IntRange(1, 10**5),
    default=2000,
    show_default=True,
    help="For one download.",
)
@click.option("--dry-run", is_flag=True, help="List the addresses; contact no site.")
def command(release: Path, out: Path, pause: int, max_mb: int, dry_run: bool) -> None:
    """Fetch and cut the clips that the folder RELEASE lists without audio.

    It needs no campaign. Run it again to resume, to retry, or to apply a later revision's recalls.
    """
    from collector.ingest.media import rebuilding
    from collector.ingest.media.sheet import NO_YT_DLP, can_fetch

    counts: Counter[str] = Counter()
    try:
        listing = rebuilding.Listing(release)
        if dry_run:
            for clips in listing.recordings():
                echo(f"{clips[0].recording}: {clips[0].address or 'no address'}")
            return
        if not can_fetch():
            raise click.ClickException(NO_YT_DLP)
        for clips, cause in rebuilding.rebuild(listing, out, pause, max_mb * 10**6):
            name, address = clips[0].recording, clips[0].address
            counts["rebuilt" if not cause else "failed" if address else "unlisted"] += len(clips)
            if address:
                echo(f"{name} {address}: {cause or f'{len(clips):,} clip(s)'}", err=True)
    except InputError as error:
        raise click.ClickException(printable(error)) from error
    except OSError as error:
        cause = f"Cannot use {error.filename or out}: {error.strerror or error}."
        raise click.ClickException(printable(cause)) from error
    echo(f"Clips rebuilt: {counts['rebuilt']:,}. {out / rebuilding.REBUILT} lists them.")
    if counts["unlisted"]:
        echo(
            f"Clips with no address, which only the release's makers have: {counts['unlisted']:,}."
        )
    if counts["failed"]:
        echo(f"Clips that failed: {counts['failed']:,}. Run the same command to try them again.")
    if counts["failed"] or not counts["rebuilt"]:
        raise SystemExit(1)
