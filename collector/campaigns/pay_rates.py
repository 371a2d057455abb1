"""Works out what a set of terms pays, in whole hundredths of the currency."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from collector.campaigns.models import Terms

MINUTE_MS = 60_000


def as_hundredths(amount: Decimal) -> int:
    return int(amount.scaleb(2))


@dataclass(frozen=True, slots=True)
class Rates:
    """What one set of terms pays, in hundredths."""

    required_ms: int
    qualifying: int
    extra_minute: int
    extra_cap: int
    fee: int
    bonus: int
    team_size: int
    waits_for_team: bool

    @classmethod
    def from_terms(cls, terms: Terms) -> "Rates":
        return cls(
            terms.required_s * 1000,
            as_hundredths(terms.qualifying_pay),
            as_hundredths(terms.extra_minute_pay),
            as_hundredths(terms.extra_pay_cap),
            as_hundredths(terms.volunteer_fee),
            as_hundredths(terms.team_bonus),
            terms.team_size,
            terms.waits_for_team,
        )

    @property
    def pays_anyone(self) -> bool:
        """Whether these terms pay a speaker or a volunteer anything."""
        return bool(
            self.qualifying or min(self.extra_minute, self.extra_cap) or self.fee or self.bonus
        )

    def for_speech(self, credited_ms: int) -> int:
        """Return a speaker's pay: nothing until they qualify, then more for each whole minute."""
        if credited_ms < self.required_ms:
            return 0
        extra = (credited_ms - self.required_ms) // MINUTE_MS * self.extra_minute
        return self.qualifying + (extra if extra < self.extra_cap else self.extra_cap)

    def credit_for(self, hundredths: int) -> int:
        """Return the credit that this much pay stands for, or 0 if it is not full pay."""
        if not hundredths or hundredths < self.qualifying:
            return 0
        extra = min(hundredths - self.qualifying, self.extra_cap)
        minutes = -(-extra // self.extra_minute) if self.extra_minute else 0
        return self.required_ms + minutes * MINUTE_MS

    def pro_rata(self, credited_ms: int) -> int:
        """Return the share of the qualifying pay that this much credit stands for."""
        return self.qualifying * min(credited_ms, self.required_ms) // max(self.required_ms, 1)

    def for_team(self, qualified: int) -> int:
        """Return a volunteer's fees, with the bonus once the team is full."""
        is_full = qualified >= max(self.team_size, 1)
        return qualified * self.fee + (self.bonus if is_full else 0)


def best_terms(choices: Sequence[Terms], credited_ms: int) -> Terms:
    """Return the terms that pay most for this credit or, before any does, that ask least.

    Of equal ones, the first is chosen.
    """

    def worth(terms: Terms) -> tuple[int, ...]:
        rates = Rates.from_terms(terms)
        missing_ms = max(rates.required_ms - credited_ms, 0)
        return (
            rates.for_speech(credited_ms),
            -missing_ms,
            rates.qualifying,
            not terms.waits_for_team,
        )

    return max(choices, key=worth)
