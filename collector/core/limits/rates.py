"""Limits each client's rate: enough for a lecture hall behind one address, too little to flood."""

import ipaddress
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from collector.core import sql
from collector.core.columns import Columns
from collector.core.limits.models import Usage
from collector.core.refusals import TooMany

Found = TypeVar("Found")
MINUTE, DAY = 60, 24 * 3600
USAGE = Columns(Usage, "limits_usage")
# A period that has ended starts anew.
ADD_TO_USAGE = """
    ON CONFLICT ("key") DO UPDATE SET
    used = excluded.used + CASE WHEN limits_usage.expires_at > %s THEN limits_usage.used ELSE 0 END,
    expires_at = CASE WHEN limits_usage.expires_at > %s
        THEN limits_usage.expires_at ELSE excluded.expires_at END
"""


@dataclass(frozen=True)
class Allowance:
    """An amount that one client may use in a period, which starts at its first use."""

    name: str
    amount: int
    period_s: int

    def check(self, client: str, wanted: int = 1) -> None:
        """Raise TooMany if the client has less than `wanted` left. Nothing is counted."""
        _check({self: client}, wanted)

    def record(self, client: str, amount: int = 1) -> None:
        """Count an amount as used, even past the limit."""
        _record({self: client}, amount)

    def spend(self, client: str, amount: int = 1) -> None:
        """Check an amount, then count it."""
        self.check(client, amount)
        self.record(client, amount)


JOINS_A_MINUTE = Allowance("joins-minute", 600, MINUTE)
JOINS_A_DAY = Allowance("joins-day", 5000, DAY)
WRONG_CODES = Allowance("wrong-codes", 300, 10 * MINUTE)
TOKENS = Allowance("tokens", 200, DAY)
# Bytes stored, working copies included. A five-minute speaker needs about 20 MB.
BYTES_A_SPEAKER = Allowance("speaker-bytes", 10**9, DAY)
BYTES_AN_ADDRESS = Allowance("address-bytes", 25 * 10**9, DAY)  # A hall of a thousand.


def address_of(request: HttpRequest) -> str:
    """Return a keyed hash of the client's address, so that no address is stored.

    An IPv6 client owns its whole /64, so that counts as one address.
    """
    address = request.META["REMOTE_ADDR"]
    if ":" in address and "." not in address:
        address = str(ipaddress.ip_network((address, 64), strict=False))
    return salted_hmac("address", address, algorithm="sha256").hexdigest()[:32]


def try_code(address: str, look_up: Callable[[], Found | None]) -> Found | None:
    """Look up a code, and count the guess if it is wrong.

    Past the limit even a right code is refused, or the answer would give it away.
    """
    WRONG_CODES.check(address)
    found = look_up()
    if found is None:
        WRONG_CODES.record(address)
    return found


def check_room(speaker_id: int, address: str, size: int) -> None:
    """Refuse an upload that would pass the day's bytes for its speaker or its address."""
    _check({BYTES_A_SPEAKER: str(speaker_id), BYTES_AN_ADDRESS: address}, size)


def charge_bytes(speaker_id: int, address: str, size: int) -> None:
    """Count stored bytes against the speaker and the address.

    Others at that address then wait for this transaction, so call it near the end.
    """
    _record({BYTES_A_SPEAKER: str(speaker_id), BYTES_AN_ADDRESS: address}, size)


def forget_expired() -> None:
    """Delete the counts whose period has ended, but for any that is being renewed."""
    with transaction.atomic():
        ended = Usage.objects.filter(expires_at__lte=timezone.now())
        Usage.objects.filter(pk__in=ended.select_for_update(skip_locked=True)).delete()


def _check(clients: Mapping[Allowance, str], wanted: int) -> None:
    room, now = {f"{it.name}:{client}": it.amount for it, client in clients.items()}, timezone.now()
    current = f'SELECT {USAGE} FROM limits_usage WHERE expires_at > %s AND "key" IN'
    for row in sql.rows(f"{current} ({sql.marks(room)})", now, *room):
        usage = USAGE.first(row)
        if usage.used + wanted > room[usage.key]:
            wait_s = int((usage.expires_at - now).total_seconds()) + 1
            message = _("Too much has been sent from here. Try again in %d min.")
            raise TooMany("too_many", message % -(-wait_s // MINUTE), wait_s)


def _record(clients: Mapping[Allowance, str], amount: int) -> None:
    now = timezone.now()
    lists = ", ".join(["(%s, %s, %s)"] * len(clients))
    values = [
        value
        for it, client in clients.items()
        for value in (f"{it.name}:{client}", amount, now + timedelta(seconds=it.period_s))
    ]
    add = f'INSERT INTO limits_usage ("key", used, expires_at) VALUES {lists} {ADD_TO_USAGE}'
    sql.change(add, *values, now, now)
