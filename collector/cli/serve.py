"""`batao serve`: one command that migrates, then runs the web server and the worker."""

import signal
from contextlib import ExitStack
from typing import Any

import click

from collector.cli.database import open_database

MAX_BODY_BYTES = 1024**3


@click.command("serve")
@click.option("--demo", is_flag=True, help='Create the campaign "demo" on the starter pool.')
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def command(demo: bool, port: int) -> None:
    """Run Batao on this computer, until Ctrl-C."""
    open_database()
    from django.conf import settings

    from collector.jobs.supervisor import embedded_worker
    from collector.workflows.demo import open_demo

    server = _listen(port)
    # A shell starts background commands with SIGINT ignored, so it is set here too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with ExitStack() as running:
        if not settings.REDIS_URL:
            running.enter_context(embedded_worker("fast"))
        if demo:
            open_demo()
        _announce(settings.PUBLIC_URL or f"http://localhost:{server.effective_port}")
        server.run()


def _listen(port: int) -> Any:
    from django.urls import get_resolver
    from waitress.server import create_server

    from collector.wsgi import application

    get_resolver().check()  # Loads every view now, rather than during the first request.
    try:
        # Waitress reads a whole request before giving it a thread, so slow phones hold none.
        return create_server(
            application,
            host="127.0.0.1",
            port=port,
            threads=8,
            connection_limit=900,
            asyncore_use_poll=True,
            max_request_body_size=MAX_BODY_BYTES,
            ident="Batao",
        )
    except OSError as error:
        message = f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        raise click.ClickException(message) from error


def _announce(address: str) -> None:
    from django.conf import settings
    from django.urls import reverse

    from accounts.first_coordinator import setup_key
    from collector.campaigns.models import Campaign

    lines = [
        ("Recorder", address + reverse("recorder", args=[campaign.slug]))
        for campaign in Campaign.objects.filter(state=Campaign.State.OPEN).order_by("pk")
    ]
    if key := setup_key():
        link = address + reverse("setup", args=[key])
        lines.append(("First coordinator", f"{link}  (works once)"))
    else:
        lines.append(("Console", address + reverse("console")))
    lines.append(("Data", str(settings.DATA_DIR)))
    if settings.REDIS_URL:
        lines.append(("Checks", "on Celery: start `batao worker` too"))
    for label, value in lines:
        click.echo(f"{label + ':':<19}{value}")
    click.echo(f"Batao is running at {address}/. Ctrl-C stops it.")
