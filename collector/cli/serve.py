"""Migrates, then runs the web server and the workers, as `batao serve`."""

import os
import signal
from contextlib import ExitStack
from ipaddress import IPv4Address

import click

from collector.cli.database import open_database
from collector.server import web
from collector.server.lan import hosts, serving_phones

PORT = click.IntRange(0, 65535)


@click.command("serve")
@click.option("--demo", is_flag=True, help='Create the campaign "demo" on the starter pool.')
@click.option("--sample-data", is_flag=True, help="With --demo, add a campaign of made-up rows.")
@click.option("--port", type=PORT, default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Where a proxy reaches Batao.")
@click.option("--processes", type=click.IntRange(1, 64), default=1, help="Web processes.")
@click.option("--lan", is_flag=True, help="Also serve phones on this network, over HTTPS.")
@click.option("--lan-port", type=PORT, default=8443, show_default=True, help="The phones' port.")
@click.option("--lan-address", type=IPv4Address, help="The address that phones use, if not found.")
def command(
    demo: bool,
    sample_data: bool,
    port: int,
    host: str,
    processes: int,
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
    from django.db import connection

    from collector.jobs.supervisor import embedded_workers
    from collector.operations.demo import open_demo
    from collector.server.loop import Loop
    from collector.wsgi import application

    listener = web.bind(host, port)
    # Listeners that share their sockets run in one loop.
    loop = Loop()
    server = web.build_server(application, listener, loop, proxied=True)
    # A shell starts background commands with SIGINT ignored, so it is set here too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with ExitStack() as running:
        if demo:
            open_demo()
        if sample_data:
            _add_sample_data()
        if lan_hosts:
            running.enter_context(serving_phones(application, lan_hosts, lan_port, loop))
        for _ in range(processes - 1):
            web.start_web_process(listener)
        if settings.LANES and not settings.REDIS_URL:
            running.enter_context(embedded_workers(settings.LANES))
        _announce(settings.PUBLIC_URL or f"http://localhost:{server.effective_port}")
        connection.close()  # This thread has no more use for it.
        web.serve(server, loop)


def _add_sample_data() -> None:
    from collector.operations.sample_data import add_sample_data
    from qc.weights import ModelUnavailable

    try:
        add_sample_data()
    except ModelUnavailable as missing:
        raise click.ClickException(str(missing)) from missing


def _announce(address: str) -> None:
    """Print the addresses to open, and where the data is."""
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
