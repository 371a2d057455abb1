"""Limits each client's rate: enough for a lecture hall behind one address, too little to flood."""

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from collector.core.limits.models import Usage
from collector.core.prepared import prepared, prepared_update
from collector.core.refusals import TooMany

Found = TypeVar("Found")
MINUTE, DAY = 60, 24 * 3600


def _current(key: str, now: datetime) -> QuerySet[Usage]:
    return Usage.objects.filter(key=key, expires_at__gt=now)


_usage = prepared(_current)
_add = prepared_update(lambda key, now, more: (_current(key, now), {"used": F("used") + more}))


@dataclass(frozen=True)
class Allowance:
    """An amount that one client may use in a period, which starts at its first use."""

    name: str
    amount: int
    period_s: int

    def check(self, client: str, wanted: int = 1) -> None:
        """Raise TooMany if the client has less than `wanted` left. Nothing is counted."""
        now = timezone.now()
        usage = next(iter(_usage(f"{self.name}:{client}", now)), None)
        if usage and usage.used + wanted > self.amount:
            wait_s = int((usage.expires_at - now).total_seconds()) + 1
            message = _("Too much has been sent from here. Try again in %d min.")
            raise TooMany("too_many", message % -(-wait_s // MINUTE), wait_s)

    def record(self, client: str, amount: int = 1) -> None:
        """Count an amount as used, even past the limit."""
        key, now = f"{self.name}:{client}", timezone.now()
        if _add(key, now, amount):
            return
        with transaction.atomic():
            Usage.objects.filter(expires_at__lte=now).delete()
            fresh = Usage(key=key, expires_at=now + timedelta(seconds=self.period_s))
            Usage.objects.bulk_create([fresh], ignore_conflicts=True)
            Usage.objects.filter(key=key).update(used=F("used") + amount)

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
BYTES_AN_ADDRESS = Allowance("address-bytes", 10 * 10**9, DAY)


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
    BYTES_A_SPEAKER.check(str(speaker_id), size)
    BYTES_AN_ADDRESS.check(address, size)


def charge_bytes(speaker_id: int, address: str, size: int) -> None:
    """Count stored bytes against the speaker and the address."""
    BYTES_A_SPEAKER.record(str(speaker_id), size)
    BYTES_AN_ADDRESS.record(address, size)
