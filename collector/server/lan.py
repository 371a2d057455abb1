"""Serves phones on this computer's network over HTTPS, for `batao serve --lan`.

The computer's addresses are read from its interfaces: nothing is sent to find them.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path
from typing import TYPE_CHECKING
from wsgiref.types import WSGIApplication

import click
import ifaddr

from collector.server import web

if TYPE_CHECKING:
    from collector.server.loop import Loop

# Containers, virtual machines and tunnels, which a phone in the room cannot reach.
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tailscale", "wg")
ADVICE = """\
The certificate is self-signed, so each phone warns that the connection is not private.
Choose Advanced (or Show Details), then go on to the site. Recording and sending then work.
Installing Batao as an app and opening it offline need a trusted certificate: not this one."""


def hosts(chosen: IPv4Address | None) -> list[str]:
    """Return the addresses at which phones can reach this computer: the chosen one, or all."""
    if found := [str(chosen)] if chosen else _own_addresses():
        return found
    raise click.ClickException("This computer is on no network. Join one, or give --lan-address.")


@contextmanager
def serving_phones(
    application: WSGIApplication, addresses: list[str], port: int, loop: "Loop"
) -> Iterator[None]:
    """Serve the application over TLS on `port`, and print the links and a QR code."""
    # Imported here, so that the other commands start without them.
    from django.conf import settings

    from collector.server.tls import TlsFront, certificate_for

    listener = web.bind("0.0.0.0", port, "--lan-port")
    certificate = certificate_for(addresses, settings.DATA_DIR)
    front = TlsFront(certificate)
    # A listener of its own, which trusts no forwarding header even when BATAO_URL is set.
    inner = web.build_server(front.wrap(application), web.bind("127.0.0.1", 0), loop)
    front.start(listener, int(inner.effective_port))
    port, page = listener.getsockname()[1], _first_page()
    _announce([f"https://{address}:{port}{page}" for address in addresses], certificate)
    yield
    inner.task_dispatcher.shutdown()


def rank_addresses(interfaces: Iterable[tuple[str, str]]) -> list[str]:
    """Sort the addresses of (interface, address) pairs, with a phone's likeliest first.

    Loopback and link-local addresses are left out.
    """
    ranks = {}
    for name, text in interfaces:
        address = IPv4Address(text)
        if not (address.is_loopback or address.is_link_local):
            ranks[text] = (name.lower().startswith(VIRTUAL), not address.is_private)
    return sorted(ranks, key=ranks.__getitem__)


def _own_addresses() -> list[str]:
    return rank_addresses(
        (adapter.nice_name, str(address.ip))
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        if address.is_IPv4
    )


def _first_page() -> str:
    """Return the recorder's path if just one campaign is open, or else the home page's."""
    from django.urls import reverse

    from collector.campaigns.models import Campaign

    slugs = Campaign.objects.filter(state=Campaign.State.OPEN).values_list("slug", flat=True)
    return reverse("recorder", args=[slugs[0]]) if len(slugs) == 1 else reverse("home")


def _announce(links: list[str], certificate: Path) -> None:
    import segno

    from collector.server.tls import fingerprint

    drawing = io.StringIO()
    segno.make_qr(links[0]).terminal(drawing, compact=True)
    for row in drawing.getvalue().splitlines():
        # Set colours, or a light terminal would show a negative, which some cameras cannot read.
        click.secho(row, fg="bright_white", bg="black")
    for link in links:
        click.echo(f"{'Phones:' if link == links[0] else 'Or:':<19}{link}")
    click.echo(f"{'Certificate:':<19}SHA-256 {fingerprint(certificate)}")
    click.echo(ADVICE)
