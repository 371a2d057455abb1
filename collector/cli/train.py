"""Trains a recogniser on a campaign's transcripts, as `batao train`."""

import os
import shutil
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collector.cli.database import campaign_named, explain_errors, open_database
from collector.cli.terminal import printable

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign
    from collector.jobs.leases import Lease
    from collector.recognisers.models import TrainedModel
    from collector.training.speakers import Group

LOOK_EVERY_S, TELL_EVERY_PERCENT = 1, 10


@click.command("train")
@click.argument("slug")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Also copy the model to this new or empty folder.",
)
@click.option("--use", is_flag=True, help="Then draft with it all that nobody has edited.")
@click.option("--full", is_flag=True, help="Fine-tune a whole Whisper, on a GPU if there is one.")
@click.option("--base", metavar="NAME", help="The Whisper to build on: a hub name or a folder.")
@click.option("--language", metavar="CODE", help="The language to learn, if there are several.")
@click.option("--yes", is_flag=True, help="Do not ask before fixing the speakers in train.")
def command(
    slug: str, out: Path | None, use: bool, full: bool, base: str, language: str | None, yes: bool
) -> None:
    """Train a recogniser on a campaign's verified, imported and read text.

    If the campaign's last training was interrupted, it goes on from there.
    """
    open_database()
    from collector.recognisers import model_files
    from collector.releases.packing import require_empty
    from collector.training import lifecycle

    with explain_errors():
        campaign = campaign_named(slug)
        code = _language(campaign, language or "")
        if out:
            require_empty(out)
        if base and Path(base).expanduser().is_dir():
            base = str(Path(base).expanduser().resolve())  # A worker may be the one to resume.
        model = _train(campaign, code, base, full, yes)
        model_files.erase_spare(model)
        if model.state != model.State.READY:
            raise click.ClickException(f"{model.name} was not finished. {model.error}")
        click.echo("\n".join(map(printable, _report(model))))
        if out:
            lifecycle.record_download(model, None)
            shutil.copytree(model_files.unpacked(model), out, dirs_exist_ok=True)
            click.echo(f"Copied to {out}.")
        if use:
            lifecycle.use(model, None)
            click.echo("It is in use. The workers will draft again all that nobody has edited.")
        else:
            click.echo("To draft with it, choose “Use this model” under Transcripts, Train.")


def _language(campaign: "Campaign", named: str) -> str:
    """Return the code of the language to learn. With several and none named, ask at a terminal."""
    from collector.campaigns import languages
    from collector.training import lifecycle

    codes = list(campaign.languages.values_list("code", flat=True))
    if not named and (unfinished := lifecycle.under_way(campaign)):
        named = unfinished.language
    if not named and len(codes) > 1 and sys.stdin.isatty():
        named = click.prompt("Which language?", type=click.Choice(codes))
    return languages.chosen(campaign, named, "Name it with --language.").code


def _train(
    campaign: "Campaign", language: str, base: str | None, full: bool, yes: bool
) -> "TrainedModel":
    """Start a model or take up the unfinished one, and return it once its training has ended."""
    from django.db import transaction

    from collector.jobs import queue
    from collector.jobs.leases import LeaseLost
    from collector.recognisers import catalogue
    from collector.training import lifecycle, running

    worker, lease = f"train-{socket.gethostname()[:60]}-{os.getpid()}", None
    if model := lifecycle.under_way(campaign):
        if (language, full) != (model.language, model.is_full) or (base and base != model.base):
            raise click.ClickException(
                f"{model.name} is still training, with other options. "
                "Repeat those to go on with it, or stop it under Transcripts, Train."
            )
        _check(model.base, full)
        click.echo(f"Going on with {model.name}.")
        queue.retry(lifecycle.jobs_of(model))
    else:
        _check(base := base or catalogue.default_whisper(), full)
        _announce(campaign, language, yes)
        with transaction.atomic():  # Claimed before any worker can see it.
            model = lifecycle.start(campaign, None, base, is_full=full, language=language)
            lease = _claim(model, worker)
    with _watching(model, worker):
        while model.state == model.State.TRAINING:
            if lease := lease or _claim(model, worker):
                with suppress(LeaseLost):
                    running.train(lease, takes_turns=False)
                lease = None
            else:
                time.sleep(LOOK_EVERY_S)  # A worker has it, or a killed run's lease still stands.
            model.refresh_from_db()
    return model


def _check(base: str, full: bool) -> None:
    from qc.training.methods import method_for
    from qc.weights import ModelUnavailable

    try:
        method_for(base, "", is_full=full).check()
    except ModelUnavailable as why:
        raise click.ClickException(str(why)) from why


def _announce(campaign: "Campaign", language: str, yes: bool) -> None:
    """Say what training will fix for good and, at a terminal, ask before it does."""
    from collector.training import lifecycle, speakers

    sides = speakers.divide(campaign, language)
    if not sides.learnt.recordings:
        raise click.ClickException(lifecycle.NOTHING_TO_LEARN)
    click.echo(
        f"To learn from: {_describe(sides.learnt)}.\n"
        f"Held out, to score it: {_describe(sides.held_out)}.\n"
        f"The speakers that it learns from are fixed in train, {sides.newly_in_train:,} of them "
        "for the first time. They can never be in dev, test or a gold set afterwards."
    )
    if not yes and sys.stdin.isatty():
        click.confirm("Train?", abort=True)


def _describe(group: "Group") -> str:
    sources = f" and {len(group.sources):,} source(s)" if group.sources else ""
    people = f"{len(group.people):,} speaker(s){sources}"
    return f"{group.minutes:,.1f} min in {group.recordings:,} recording(s), from {people}"


def _claim(model: "TrainedModel", worker: str) -> "Lease | None":
    """Take the model's job if it is free, or if whoever had it has let its lease run out."""
    from django.utils import timezone

    from collector.jobs import leases
    from collector.training import lifecycle

    for job in lifecycle.jobs_of(model):
        if job.state == job.State.RUNNING and job.due_at < timezone.now():
            leases.hand_back(job.worker)
        if lease := leases.claim(job.pk, worker):
            return lease
    return None


@contextmanager
def _watching(model: "TrainedModel", worker: str) -> Iterator[None]:
    """Show the progress and keep this process's lease, and at the end hand back what it holds."""
    from django.db import DatabaseError, connection

    from collector.jobs import leases

    ended = threading.Event()

    def watch() -> None:
        told = None
        while not ended.wait(LOOK_EVERY_S):
            with suppress(DatabaseError):
                leases.renew_for([worker])
                now = type(model).objects.get(pk=model.pk)
                if told != (told := (now.stage, now.percent // TELL_EVERY_PERCENT)):
                    click.echo(f"{now.get_stage_display()}: {now.percent}%", err=True)
        connection.close()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except BaseException:
        click.echo("Training is interrupted. Run the same command to go on.", err=True)
        raise
    finally:
        ended.set()
        watcher.join()
        leases.hand_back(worker)


def _report(model: "TrainedModel") -> list[str]:
    learnt, scores = model.learnt, model.scores
    lines = [
        f"{model.name} is ready. It learnt from {learnt['minutes']:,} min "
        f"of {learnt['recordings']:,} recording(s)."
    ]
    if not scores:
        return [*lines, "No held-out speaker has text, so it has no scores."]
    lines.append(
        f"On {scores['minutes']:,} min by {scores['speakers']} held-out speaker(s), "
        f"{scores['unseen_words']:.0f}% of whose words it never saw:"
    )
    for row in scores["recognisers"]:
        parts = [f"  {row['name']}:"]
        if row["clips"]:
            parts.append(f"WER {row['wer']:.1f}%, CER {row['cer']:.1f}%,")
            parts.append(f"{row['speed']:.1f} times real time.")
        if row["thrown_away"]:
            parts.append(f"{row['thrown_away']} of {row['clips']} drafts were thrown away.")
        lines.append(" ".join([*parts, row["note"]]).rstrip())
    return lines
