"""This computer's addresses on its networks, read from its interfaces: nothing is sent."""

from collections.abc import Iterable
from ipaddress import IPv4Address

import ifaddr

# Containers, virtual machines and tunnels, which a phone in the room cannot reach.
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tailscale", "wg")


def own_addresses() -> list[str]:
    return likeliest_first(
        (adapter.nice_name, str(address.ip))
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        if address.is_IPv4
    )


def likeliest_first(interfaces: Iterable[tuple[str, str]]) -> list[str]:
    ranks = {}
    for name, text in interfaces:
        address = IPv4Address(text)
        if not (address.is_loopback or address.is_link_local):
            ranks[text] = (name.lower().startswith(VIRTUAL), not address.is_private)
    return sorted(ranks, key=ranks.__getitem__)
