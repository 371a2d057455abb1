"""Shows what an action would do to money, and carries it out only once that has been seen."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction

from collector.campaigns.models import Campaign
from collector.payouts import listing, payees
from collector.payouts.books import Books
from collector.payouts.money import as_decimal
from collector.payouts.payees import Key, Payee

MOST_LISTED = 50


class Standing(NamedTuple):
    """A payee's sums, in hundredths."""

    earned: int = 0
    unpaid: int = 0  # Owed, or approved and not yet sent.
    overpaid: int = 0


class Row(NamedTuple):
    """A payee, and each of the sums in `Standing` before and after. The total has no payee."""

    payee: Payee | None
    sums: list[tuple[Decimal, Decimal]]


@dataclass(frozen=True)
class Effect:
    """The payees whose sums an action changes, each with their standing before and after."""

    changes: dict[Key, tuple[Standing, Standing]]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(sorted(self.changes.items())).encode()).hexdigest()

    @property
    def unlisted(self) -> int:
        return max(len(self.changes) - MOST_LISTED, 0)

    @property
    def more_to_pay(self) -> Decimal:
        return as_decimal(sum(new.unpaid - old.unpaid for old, new in self.changes.values()))

    def rows(self) -> list[Row]:
        keys = listing.in_order(set(self.changes))[:MOST_LISTED]
        people = payees.load(keys)
        return [_row(people[key], *self.changes[key]) for key in keys]

    def total(self) -> Row:
        sides = zip(*self.changes.values(), strict=True)
        return _row(None, *(Standing(*map(sum, zip(*side, strict=True))) for side in sides))


@transaction.atomic
def act_if_seen(campaign: Campaign, action: Callable[[], object], seen: str) -> Effect | None:
    """Carry out an action if its effect has the digest `seen`. If not, undo it and return that.

    So the preview is the action itself, and cannot differ from it.
    """
    campaign.lock()
    before = _standings(campaign)
    action()
    after, nothing = _standings(campaign), Standing()
    pairs = {key: (before.get(key, nothing), after.get(key, nothing)) for key in before | after}
    effect = Effect({key: (old, new) for key, (old, new) in pairs.items() if old != new})
    if effect.digest == seen:
        return None
    transaction.set_rollback(True)
    return effect


def _standings(campaign: Campaign) -> dict[Key, Standing]:
    books = Books(campaign)
    found = {}
    for key in books.earned | books.gone_out:
        earned, gone = books.earned.get(key, 0), books.gone_out.get(key, 0)
        found[key] = Standing(earned, max(earned - gone, 0), max(gone - earned, 0))
    return found


def _row(payee: Payee | None, before: Standing, after: Standing) -> Row:
    return Row(payee, [(as_decimal(a), as_decimal(b)) for a, b in zip(before, after, strict=True)])
