"""Parts what is owed into what is ready for a batch and what waits."""

from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from collector.payouts.amounts import as_decimal
from collector.payouts.books import Books
from collector.payouts.payees import Key
from collector.payouts.reasons import FEES, REASONS, Reason


class Count(NamedTuple):
    reason: Reason
    payees: int
    amount: Decimal


class Waiting:
    def __init__(self, books: Books) -> None:
        self.books = books
        self._found: dict[str, set[Key]] = {}

    def found(self, reason: Reason) -> set[Key]:
        if reason.name not in self._found:
            self._found[reason.name] = set(reason.find(self.books))
        return self._found[reason.name]

    def because(self, reason: Reason) -> set[Key]:
        """Of those who are owed. A payee can wait for several reasons."""
        owed = self.books.owed
        if reason is FEES:
            return {key for key, sure in self.sure_fees.items() if sure <= 0 and key in owed}
        return owed.keys() & self.found(reason)

    @cached_property
    def by_reason(self) -> dict[Reason, set[Key]]:
        return {reason: self.because(reason) for reason in REASONS.values()}

    def counts(self) -> list[Count]:
        owed = self.books.owed
        return [
            Count(reason, len(keys), as_decimal(sum(owed[key] for key in keys)))
            for reason, keys in self.by_reason.items()
            if keys
        ]

    def reasons_of(self, key: Key) -> list[Reason]:
        return [reason for reason, keys in self.by_reason.items() if key in keys]

    @cached_property
    def sure_recruits(self) -> dict[int, list[int]]:
        doubted = set().union(*(self.found(it) for it in REASONS.values() if it.doubts_speech))
        return {
            team: [it for it in recruits if it not in doubted or it in self.books.claims.teams]
            for team, recruits in self.books.recruits.items()
        }

    @cached_property
    def sure_fees(self) -> dict[Key, int]:
        rates, committed = self.books.team_rates, self.books.committed
        return {
            -team: rates[team].for_team(len(recruits)) - committed.get(-team, 0)
            for team, recruits in self.sure_recruits.items()
        }

    @cached_property
    def ready(self) -> dict[Key, int]:
        """What can be approved now."""
        waits, fees = set().union(*self.by_reason.values()), self.sure_fees
        return {key: fees.get(key, due) for key, due in self.books.owed.items() if key not in waits}
