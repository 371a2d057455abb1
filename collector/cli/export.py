"""Freezes a release and writes it to a folder, as `batao export`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from collector.cli.database import campaign_named, open_database
from collector.cli.terminal import printable
from collector.core.refusals import Refusal

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign
    from collector.corpus.selection import Choice
    from collector.releases.models import Archive

LOOK_EVERY_S, TELL_EVERY_S = 2, 60
GO_AHEAD = "To go ahead now, add --unfinished leave-out or --unfinished include."


@click.command("export")
@click.argument("slug")
@click.option(
    "--format",
    "layout",
    metavar="NAME",
    required=True,
    help="wav, huggingface, parquet, kaldi, nemo, lhotse, commonvoice, sstt or turns.",
)
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="A new or empty folder.",
)
@click.option(
    "--form",
    metavar="NAME",
    default="whole",
    help="whole (the default), segments, pieces (30 s at most), chunks (and one speaker) or long.",
)
@click.option(
    "--audio",
    metavar="WHOSE",
    default="owned",
    help="owned (the default), none, or all: also media that the lab does not own.",
)
@click.option(
    "--rate",
    metavar="RATE",
    default="16000",
    help="16000 (the default), or original: lossless, as it was recorded.",
)
@click.option(
    "--draft", "is_draft", is_flag=True, help="A trial, which makes no release and fixes no split."
)
@click.option(
    "--release",
    "number",
    metavar="N",
    type=click.IntRange(1, 10**9),
    help="Write this release again, and freeze no new one.",
)
@click.option(
    "--language", metavar="CODE", default="", help="Only this one, under its name. Default: all."
)
@click.option(
    "--licence", metavar="NAME", default="", help="Default: the one with most recordings."
)
@click.option("--without-flag", "without_flags", metavar="FLAG", multiple=True, help="Repeatable.")
@click.option("--min-quality", metavar="SCORE", type=float, help="From 1 to 5.")
@click.option(
    "--transcript",
    metavar="STATE",
    default="",
    help='none, "machine draft", imported, captions, read or verified.',
)
@click.option("--gold", metavar="NAME", default="", help="Only this gold set.")
@click.option("--profile", metavar="KEY=VALUE", multiple=True, help="Repeatable: gender=female.")
@click.option(
    "--with-unreviewed", is_flag=True, help="Keep unreviewed wrong_language and second_voice takes."
)
@click.option(
    "--unfinished",
    type=click.Choice(["wait", "leave-out", "include"]),
    default="wait",
    help="What to do about takes whose checks are unfinished. Default: wait.",
)
@click.option("--absolute-paths", is_flag=True, help="In kaldi, lhotse and nemo manifests.")
def command(
    slug: str,
    layout: str,
    out: Path,
    form: str,
    audio: str,
    rate: str,
    is_draft: bool,
    number: int | None,
    absolute_paths: bool,
    **filters: Any,
) -> None:
    """Freeze a release of a campaign's accepted audio, verify it and write it to a folder.

    It first waits for unfinished checks of the takes, and stops if they cannot finish. A release
    fixes its speakers' splits for good, so try with --draft first.
    """
    open_database()
    from collector.releases import packing

    try:
        packing.require_empty(folder := out.resolve())
        shape = {"layout": layout, "form": form, "audio": audio, "rate": rate}
        archive = _start_archive(campaign_named(slug), shape, number, is_draft, filters)
        _write_folder(archive, folder, absolute_paths, is_new=number is None)
    except Refusal as refusal:
        raise click.ClickException(str(refusal)) from refusal
    except OSError as error:
        raise click.ClickException(f"Cannot write {out}: {error.strerror or error}.") from error
    release = archive.release
    only = f" in {printable(release.language_name)}" if release.language else ""
    click.echo(
        f"{release.kind.capitalize()} {archive.version}{only}, verified and written to {out}. "
        f"Recordings: {release.recordings:,} ({release.minutes:,.1f} min). "
        f"Licence: {release.licence}."
    )
    if is_draft:
        click.echo("No release was made and no split was fixed. Do not pass a draft on.")
    for note in filter(None, [archive.audio_note, release.caution, release.split_caution]):
        click.echo(note)
    for reason, count in release.left_out:
        click.echo(f"Left out: {count:,} {reason}.")


def _start_archive(
    campaign: "Campaign",
    shape: dict[str, Any],
    number: int | None,
    is_draft: bool,
    filters: dict[str, Any],
) -> "Archive":
    """Add an archive to release `number`, or start one with what the filters choose."""
    from collector.corpus import selection
    from collector.releases import building

    profile: dict[str, list[str]] = {}
    for pair in filters["profile"]:
        key, equals, value = pair.partition("=")
        if not equals:
            raise Refusal("invalid", f'--profile takes KEY=VALUE, not "{pair}".')
        profile.setdefault(key, []).append(value)
    lists: dict[str, Any] = {"profile": profile, "without_flags": list(filters["without_flags"])}
    unfinished = filters.pop("unfinished")
    choice = selection.Choice(**filters | lists, with_unfinished=unfinished == "include")
    if number is None:
        building.check_shape(**shape)
        selection.check(campaign, choice)
        if not is_draft:
            # With the takes that it is about to wait for.
            _announce_splits(campaign, replace(choice, with_unfinished=unfinished != "leave-out"))
        if unfinished == "wait":
            _wait_for_checks(campaign, choice)
        return building.start(campaign, None, choice, **shape, stored=False, is_draft=is_draft)
    if is_draft:
        raise Refusal("invalid", f"Release {number} is frozen already. Leave out --draft.")
    if choice != selection.Choice():
        raise Refusal("invalid", f"Release {number} is frozen, so it takes no filters.")
    if not (release := campaign.releases.filter(number=number, is_draft=False).first()):
        raise Refusal("unknown", f'Campaign "{campaign.slug}" has no release {number}.')
    return building.add_archive(release, **shape, stored=False)


def _announce_splits(campaign: "Campaign", choice: "Choice") -> None:
    """Say whose splits the release is about to fix, if anybody's."""
    from collector.corpus import selection
    from collector.releases import splits

    speakers, sources = splits.unplaced(selection.choose(campaign, choice).recordings)
    shares = [
        f"{speakers:,} speaker(s), of whom about 80% go to train" * bool(speakers),
        f"{sources:,} source(s) with no speaker, which go to train" * bool(sources),
    ]
    if whose := ", and ".join(filter(None, shares)):
        click.echo(
            f"This release fixes for good the splits of {whose}. Nobody in train can be in a gold "
            "set afterwards. To try an export without that, use --draft.",
            err=True,
        )


def _wait_for_checks(campaign: "Campaign", choice: "Choice") -> None:
    """Wait for the checks of the takes that are here now. Refuse once they cannot finish."""
    from collector.corpus import selection, unfinished_checks

    # Takes that arrive meanwhile are not awaited, or an open campaign would never be released.
    last = campaign.recordings.order_by("pk").values_list("pk", flat=True).last() or 0
    told_at = float("-inf")
    while count := (
        takes := selection.choose(campaign, choice).waiting.filter(pk__lte=last)
    ).count():
        news = f"The checks of {count:,} accepted take(s) are unfinished."
        if obstacles := unfinished_checks.obstacles(campaign, takes):
            lines = [f"{news} Nothing was frozen.", *obstacles, f"Then export again. {GO_AHEAD}"]
            raise Refusal("unfinished", "\n".join(map(printable, lines)))
        if time.monotonic() - told_at > TELL_EVERY_S:
            told_at = time.monotonic()
            click.echo(f"{news} Waiting for them; Ctrl-C stops. {GO_AHEAD}", err=True)
        time.sleep(LOOK_EVERY_S)


def _write_folder(archive: "Archive", folder: Path, absolute_paths: bool, is_new: bool) -> None:
    """Write the archive with a progress bar. If that fails, discard a new release."""
    from collector.releases import building

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("Recordings", total=None)

        def show(done: int) -> None:
            bar.update(task, completed=done, total=archive.release.recordings or None)

        try:
            building.write_folder(archive, folder, show, absolute_paths=absolute_paths)
        except BaseException:
            if is_new:
                building.discard(archive.release, None)
            raise
