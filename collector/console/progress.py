"""Counts a campaign's speech and speakers for its home page: in all, by day and by language."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Count, Q, Sum, Value
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.campaigns.pay_rates import MINUTE_MS
from collector.campaigns.quotas import MS_AN_HOUR
from collector.recordings.models import Recording

DAYS_SHOWN, WEEK = 14, 7


@dataclass(frozen=True)
class Day:
    date: date
    takes: int
    credited_ms: int


@dataclass(frozen=True)
class Tally:
    """The recruited people of one language, or of all."""

    name: str = ""
    credited_ms: int = 0
    speakers: int = 0
    qualified: int = 0
    qualified_this_week: int = 0


@dataclass(frozen=True)
class Progress:
    campaign: Campaign
    total: Tally
    languages: list[Tally]
    days: list[Day]  # The earliest first.

    @property
    def target_ms(self) -> int:
        return self.campaign.target_hours * MS_AN_HOUR

    @property
    def week_ms(self) -> int:
        return sum(day.credited_ms for day in self.days[-WEEK:])

    @property
    def target_met_on(self) -> date | None:
        """When this week's pace would meet the target. None if it is met, or ten years away."""
        left_ms = self.target_ms - self.total.credited_ms
        if not self.week_ms or left_ms <= 0:
            return None
        days_so_far = min(WEEK, max(1, (timezone.now() - self.campaign.created_at).days))
        days = left_ms / self.week_ms * days_so_far
        return timezone.localdate() + timedelta(days=round(days)) if days < 3650 else None

    @property
    def best_day_ms(self) -> int:
        return max(day.credited_ms for day in self.days)

    @property
    def unit(self) -> str:
        return "hours" if self.best_day_ms >= 3 * MS_AN_HOUR else "minutes"

    @property
    def bars(self) -> list[tuple[Day, str, int]]:
        """Each day, with its speech in `unit` and as a percentage of the best day's."""
        unit_ms, bars = MS_AN_HOUR if self.unit == "hours" else MINUTE_MS, []
        for day in self.days:
            amount = day.credited_ms / unit_ms
            figure = f"{amount:.1f}" if 0 < amount < 9.95 else f"{amount:.0f}"
            bars.append((day, figure, round(100 * day.credited_ms / (self.best_day_ms or 1))))
        return bars


def progress_of(campaign: Campaign) -> Progress:
    today = timezone.localdate()
    people = campaign.speakers.filter(merged_into=None, withdrawn_at=None, imported_as=None)
    this_week = Q(qualified_at__gte=_start_of(today - timedelta(days=WEEK - 1)))
    rows = people.values_list("language").annotate(
        Sum("credited_ms"), Count("pk"), Count("qualified_at"), week=Count("pk", filter=this_week)
    )
    counted = {code: figures for code, *figures in rows}
    return Progress(
        campaign,
        Tally("", *map(sum, zip(*counted.values(), strict=True))),
        [Tally(each.name, *counted.get(each.code, ())) for each in campaign.languages.all()],
        _by_day(campaign, [today - timedelta(days=ago) for ago in reversed(range(DAYS_SHOWN))]),
    )


def _by_day(campaign: Campaign, dates: list[date]) -> list[Day]:
    """Add up the recordings accepted on each day. Each is one range of an index."""
    accepted = campaign.recordings.filter(status=Recording.Status.ACCEPTED)
    first, *rest = (
        accepted.filter(
            received_at__gte=_start_of(day),
            received_at__lt=_start_of(day + timedelta(days=1)),
            credited_ms__gt=0,
        )
        .values(place=Value(place))
        .annotate(takes=Count("*"), ms=Sum("credited_ms", default=0))
        .values_list("place", "takes", "ms")
        for place, day in enumerate(dates)
    )
    found = {place: (takes, ms) for place, takes, ms in first.union(*rest, all=True)}
    return [Day(day, *found.get(place, (0, 0))) for place, day in enumerate(dates)]


def _start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))
