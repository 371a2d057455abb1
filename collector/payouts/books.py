"""Works out what each payee has earned under their terms, and what the ledger leaves owed.

Nothing here is stored, so it cannot go stale. Sums are in hundredths. A qualified speaker earns a
fee for one volunteer, once, whatever moves and merges follow.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Greatest

from collector.campaigns.models import Campaign, Speaker, Team, Terms
from collector.payouts.models import Claim, Cover, Details, Payment, Settlement
from collector.payouts.money import as_hundredths
from collector.payouts.payees import Key, Payee

MINUTE_MS = 60_000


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

    def pro_rata(self, credited_ms: int) -> int:
        """Return the share of the qualifying pay that this much credit stands for."""
        return self.qualifying * min(credited_ms, self.required_ms) // max(self.required_ms, 1)

    def for_team(self, qualified: int) -> int:
        """Return a volunteer's fees, with the bonus once the team is full."""
        is_full = qualified >= max(self.team_size, 1)
        return qualified * self.fee + (self.bonus if is_full else 0)


class Claims(NamedTuple):
    """The speakers whose fees are already in a volunteer's payment."""

    teams: dict[int, int]  # For each person, the first team whose payment was for them.
    covered: list[tuple[int, int, int]]  # Merged at that time: who, into whom, and the team.


class Books:
    """The accounts of a campaign, or of `only` one payee, read in a fixed number of queries."""

    def __init__(self, campaign: Campaign, only: Payee | None = None) -> None:
        self.campaign, self.only = campaign, only
        everyone = only.same_person() if isinstance(only, Speaker) else campaign.speakers
        self.speakers = everyone.filter(imported_as=None)

    def rows(self, model: Any) -> QuerySet[Any]:
        """Return the model's rows that belong to this campaign or payee."""
        if isinstance(self.only, Speaker):
            return model.objects.filter(speaker__in=self.speakers)
        if isinstance(self.only, Team):
            return model.objects.filter(team=self.only)
        return model.objects.filter(campaign=self.campaign)

    @cached_property
    def survivors(self) -> dict[int, int]:
        """For each merged speaker, the id of the speaker that they were merged into."""
        merged = Speaker.objects.filter(merged_into__gt=0).values_list("pk", "merged_into")
        return dict(merged.filter(merged_into__campaign=self.campaign))

    @cached_property
    def rates(self) -> dict[int, Rates]:
        """The rates of each set of terms, by its id."""
        return {terms.pk: Rates.from_terms(terms) for terms in self.campaign.terms.all()}

    @cached_property
    def team_rates(self) -> dict[int, Rates]:
        """The rates of each team, by its id."""
        teams = list(self.campaign.teams.values_list("pk", "terms"))
        return {team: self.rates[terms] for team, terms in teams}

    @cached_property
    def qualified(self) -> list[tuple[int, int, int, int | None]]:
        """The id, credited ms, terms and team of each qualified person.

        It includes those who had qualified when they erased takes, at the credit that they had.
        """
        now = Q(qualified_at__isnull=False, credited_ms__gt=0)
        people = self.speakers.filter(now | Q(kept_ms__gt=0))
        return list(people.values_list("pk", Greatest("credited_ms", "kept_ms"), "terms", "team"))

    @cached_property
    def claims(self) -> Claims:
        return _load_claims(self.campaign, self.survivors)

    @cached_property
    def recruits(self) -> dict[int, list[int]]:
        """For each team, the qualified people whose fee is its volunteer's."""
        if isinstance(self.only, Speaker):
            return {}
        found = _assign_recruits({pk: team for pk, _, _, team in self.qualified}, self.claims)
        return {self.only.pk: found.get(self.only.pk, [])} if self.only else found

    @cached_property
    def settled(self) -> dict[Key, int]:
        """The least that each person gets, by their latest settlement."""
        latest = dict(self.rows(Settlement).order_by("pk").values_list("speaker", "hundredths"))
        settled: dict[Key, int] = {}
        for speaker, hundredths in latest.items():
            person = self.survivors.get(speaker, speaker)
            settled[person] = max(hundredths, settled.get(person, 0))
        return settled

    @cached_property
    def earned(self) -> dict[Key, int]:
        """Each payee's earnings so far, whether paid or not."""
        earned = {}
        if not isinstance(self.only, Team):
            people, rates = self.qualified, self.rates
            earned = {pk: rates[terms].for_speech(ms) for pk, ms, terms, _ in people}
            # The larger of the two, so that someone who qualifies after all is not paid twice.
            for person, hundredths in self.settled.items():
                earned[person] = max(hundredths, earned.get(person, 0))
        for team, recruits in self.recruits.items():
            earned[-team] = self.team_rates[team].for_team(len(recruits))
        return earned

    @cached_property
    def committed(self) -> dict[Key, int]:
        """Each payee's total of payments that were approved and have not failed."""
        payments = self.rows(Payment).exclude(state__in=Payment.VOID)
        committed: dict[Key, int] = {}
        person_of = self.survivors.get
        for speaker, team, hundredths in payments.values_list("speaker", "team", "hundredths"):
            key = person_of(speaker, speaker) or -team
            committed[key] = committed.get(key, 0) + hundredths
        return committed

    @cached_property
    def owed(self) -> dict[Key, int]:
        """What is earned and not yet committed, for each payee who has any."""
        earned, committed = self.earned, self.committed.get
        return {key: due for key, sum_ in earned.items() if (due := sum_ - committed(key, 0)) > 0}

    def adjustment(self, key: Key) -> int:
        """Return what was paid beyond today's earnings. It comes off future pay, never as debt."""
        return max(self.committed.get(key, 0) - self.earned.get(key, 0), 0)

    @cached_property
    def qualified_in_team(self) -> Counter[int | None]:
        """The number of qualified people now in each team."""
        whole = Books(self.campaign) if isinstance(self.only, Speaker) else self
        return Counter(team for _, _, _, team in whole.qualified)

    def with_details(self, **conditions: bool) -> set[Key]:
        """Return the payees whose current payment details meet the conditions.

        A merged speaker's details are never the survivor's, or a merge could redirect pay.
        """
        rows = self.rows(Details).filter(current=True, **conditions)
        return {speaker or -team for speaker, team in rows.values_list("speaker", "team")}


def _load_claims(campaign: Campaign, survivors: dict[int, int]) -> Claims:
    # A claim outlasts a failed payment, which is owed again to the same volunteer.
    claims = Claim.objects.filter(payment__campaign=campaign).order_by("-pk")
    teams: dict[int, int] = {}
    for team, speakers in claims.values_list("payment__team", "speakers"):
        teams.update({survivors.get(speaker, speaker): team for speaker in speakers})
    covers = Cover.objects.filter(payment__campaign=campaign, payment__team__isnull=False)
    covered = [
        (survivors.get(speaker, speaker), survivors.get(survivor, survivor), team)
        for speaker, survivor, team in covers.order_by("-pk").values_list(
            "speaker", "survivor", "payment__team"
        )
    ]
    return Claims(teams, covered)


def _assign_recruits(
    team_of_qualified: dict[int, int | None], claims: Claims
) -> dict[int, list[int]]:
    """Group qualified people by the team that gets their fee: one that claimed it, or their own."""
    # If an unmerge took away the speech that a fee was paid for, the claim follows the speech.
    claimed = {
        person: team for person, former, team in claims.covered if former not in team_of_qualified
    } | claims.teams
    found = defaultdict(list)
    for person, own_team in team_of_qualified.items():
        if team := claimed.get(person, own_team):
            found[team].append(person)
    return dict(found)
