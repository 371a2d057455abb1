"""What terms promise, in hundredths."""

from dataclasses import dataclass

from collector.campaigns.models import Terms
from collector.payouts.amounts import as_hundredths

MINUTE_MS = 60_000


@dataclass(frozen=True, slots=True)
class Rates:
    required_ms: int
    qualifying: int
    extra_minute: int
    extra_cap: int
    fee: int
    bonus: int
    team_size: int
    waits_for_team: bool

    @classmethod
    def of(cls, terms: Terms) -> "Rates":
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
    def for_anyone(self) -> bool:
        return bool(
            self.qualifying or min(self.extra_minute, self.extra_cap) or self.fee or self.bonus
        )

    def for_speech(self, credited_ms: int) -> int:
        if credited_ms < self.required_ms:
            return 0
        extra = (credited_ms - self.required_ms) // MINUTE_MS * self.extra_minute
        return self.qualifying + (extra if extra < self.extra_cap else self.extra_cap)

    def pro_rata(self, credited_ms: int) -> int:
        return self.qualifying * min(credited_ms, self.required_ms) // max(self.required_ms, 1)

    def for_team(self, qualified: int) -> int:
        is_full = qualified >= max(self.team_size, 1)
        return qualified * self.fee + (self.bonus if is_full else 0)
