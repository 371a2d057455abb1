"""`batao serve`: one command that migrates, then runs the web server and the worker."""

import os
import signal
from contextlib import ExitStack
from functools import partial
from ipaddress import IPv4Address
from typing import Any
from wsgiref.types import WSGIApplication

import click

from collector.cli.database import open_database
from collector.cli.lan import hosts, serving_phones

MAX_BODY_BYTES = 1024**3
PORT = click.IntRange(0, 65535)


@click.command("serve")
@click.option("--demo", is_flag=True, help='Create the campaign "demo" on the starter pool.')
@click.option("--sample-data", is_flag=True, help="With --demo, add a campaign of made-up rows.")
@click.option("--port", type=PORT, default=8000, show_default=True)
@click.option("--lan", is_flag=True, help="Also serve phones on this network, over HTTPS.")
@click.option("--lan-port", type=PORT, default=8443, show_default=True, help="The phones' port.")
@click.option("--lan-address", type=IPv4Address, help="The address that phones use, if not found.")
def command(
    demo: bool,
    sample_data: bool,
    port: int,
    lan: bool,
    lan_port: int,
    lan_address: IPv4Address | None,
) -> None:
    """Run Batao on this computer, until Ctrl-C."""
    if sample_data and not demo:
        raise click.UsageError("--sample-data goes with --demo.")
    lan_hosts = hosts(lan_address) if lan or lan_address else []
    os.environ["BATAO_LAN_HOSTS"] = " ".join(lan_hosts)
    open_database()
    from django.conf import settings

    from collector.jobs.supervisor import embedded_worker
    from collector.workflows.demo import open_demo
    from collector.wsgi import application

    # Listeners that share their sockets run in one loop. With no proxy to pool connections,
    # each phone's browser keeps up to six open.
    listen = partial(_listen, sockets={}, connections=2400 if lan_hosts else 900)
    server = listen(application, port, **_proxy_options())
    # A shell starts background commands with SIGINT ignored, so it is set here too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with ExitStack() as running:
        if demo:
            open_demo()
        if sample_data:
            _add_sample_data()
        if lan_hosts:
            running.enter_context(serving_phones(application, lan_hosts, lan_port, listen))
        if not settings.REDIS_URL:
            for lane in settings.LANES:
                running.enter_context(embedded_worker(lane))
        _announce(settings.PUBLIC_URL or f"http://localhost:{server.effective_port}")
        server.run()


def _add_sample_data() -> None:
    from collector.workflows.sample_data import add_sample_data
    from qc.weights import ModelUnavailable

    try:
        add_sample_data()
    except ModelUnavailable as missing:
        raise click.ClickException(str(missing)) from missing


def _listen(
    application: WSGIApplication, port: int, sockets: dict[int, Any], connections: int, **extra: Any
) -> Any:
    from waitress.server import create_server

    try:
        # Waitress reads a whole request before giving it a thread, so slow phones hold none.
        return create_server(
            application,
            map=sockets,
            host="127.0.0.1",
            port=port,
            threads=8,
            connection_limit=connections,
            asyncore_use_poll=True,
            max_request_body_size=MAX_BODY_BYTES,
            ident="Batao",
            **extra,
        )
    except OSError as error:
        message = f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        raise click.ClickException(message) from error


def _proxy_options() -> dict[str, Any]:
    """With a public address, a proxy on this computer says who is asking, and how."""
    from django.conf import settings

    if not settings.PUBLIC_URL:
        return {}
    return {
        "trusted_proxy": "127.0.0.1",
        "trusted_proxy_count": settings.PROXY_COUNT,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }


def _announce(address: str) -> None:
    from django.conf import settings
    from django.urls import reverse

    from accounts.first_coordinator import setup_key
    from collector.campaigns.models import Campaign

    lines = [
        ("Recorder", address + reverse("recorder", args=[campaign.slug]))
        for campaign in Campaign.objects.filter(
            state=Campaign.State.OPEN, invite_only=False
        ).order_by("pk")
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
