"""Splits what is owed into pay that is ready for a batch and pay that has to wait."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from collector.payouts.books import Books
from collector.payouts.holds.reasons import CHANGED, FEES, REASONS, Reason
from collector.payouts.money import as_decimal
from collector.payouts.payees import Key


class HoldTotal(NamedTuple):
    """The number of payees who wait for one reason, and the sum that they are owed."""

    reason: Reason
    payees: int
    amount: Decimal


class Waiting:
    """The holds on one set of books: who waits and why, and what is ready."""

    def __init__(self, books: Books, excused: Mapping[Reason, set[Key]] | None = None) -> None:
        self.books, self._excused = books, excused or {}
        self._found: dict[str, set[Key]] = {}

    def held_for(self, reason: Reason) -> set[Key]:
        """Return those whose pay, or whose volunteer's fee, waits for this reason.

        One can wait for several. A change of details is listed even while nothing is owed.
        """
        owed = self.books.owed
        if reason is FEES:
            return {key for key, due in self.payable_fees.items() if max(due, 0) < owed.get(key, 0)}
        if reason is CHANGED:
            return self._find(reason)
        return self._find(reason) & (self.books.at_stake if reason.doubts_speech else owed.keys())

    @cached_property
    def by_reason(self) -> dict[Reason, set[Key]]:
        return {reason: self.held_for(reason) for reason in REASONS.values()}

    def amounts(self, reason: Reason, keys: Iterable[Key]) -> dict[Key, int]:
        """Return how much waits for each of these payees. Only fees can wait in part."""
        owed, free = self.books.owed, self.payable_fees if reason is FEES else {}
        return {key: owed.get(key, 0) - max(free.get(key, 0), 0) for key in keys}

    def totals(self) -> list[HoldTotal]:
        """Return a total for each reason that holds anyone."""
        return [
            HoldTotal(reason, len(keys), as_decimal(sum(self.amounts(reason, keys).values())))
            for reason, keys in self.by_reason.items()
            if keys
        ]

    def reasons_of(self, key: Key) -> list[Reason]:
        """Return the reasons why this payee's own pay waits."""
        if key not in self.books.owed:
            return []
        return [reason for reason, keys in self.by_reason.items() if key in keys]

    @cached_property
    def payable_recruits(self) -> dict[int, list[int]]:
        """For each team, the recruits whose speech is not in doubt or whose fee is committed."""
        if not self.books.recruits:
            return {}
        in_doubt = set().union(*(self._find(it) for it in REASONS.values() if it.doubts_speech))
        in_doubt -= self.books.claims.committed
        return {
            team: [it for it in recruits if it not in in_doubt]
            for team, recruits in self.books.recruits.items()
        }

    @cached_property
    def payable_fees(self) -> dict[Key, int]:
        """Each volunteer's fees for payable recruits, less what is already committed."""
        rates, committed = self.books.team_rates, self.books.committed
        return {
            -team: rates[team].for_team(len(recruits)) - committed.get(-team, 0)
            for team, recruits in self.payable_recruits.items()
        }

    @cached_property
    def ready(self) -> dict[Key, int]:
        """The sum that can be approved now for each payee who has no hold."""
        waits = set().union(*(keys for it, keys in self.by_reason.items() if it is not FEES))
        free = {key: self.payable_fees.get(key, due) for key, due in self.books.owed.items()}
        return {key: due for key, due in free.items() if due > 0 and key not in waits}

    def _find(self, reason: Reason) -> set[Key]:
        """Return all to whom the reason applies, owed or not. Each reason is looked up once."""
        if reason.name not in self._found:
            excused = self._excused.get(reason, set())
            self._found[reason.name] = reason.applies_to(self.books) - excused
        return self._found[reason.name]
