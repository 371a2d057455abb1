"""What each payee has earned, less the ledger. Nothing here is stored, so it cannot go stale."""

from collections import Counter
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Greatest

from collector.campaigns.models import Campaign, Speaker, Team
from collector.payouts import fees
from collector.payouts.models import Details, Payment, Settlement
from collector.payouts.payees import Key, Payee
from collector.payouts.rates import Rates


class Books:
    """One reading of a campaign, or of `only` one payee, in a fixed number of queries."""

    def __init__(self, campaign: Campaign, only: Payee | None = None) -> None:
        self.campaign, self.only = campaign, only
        everyone = only.same_person() if isinstance(only, Speaker) else campaign.speakers
        self.speakers = everyone.filter(imported_as=None)

    def rows(self, model: Any) -> QuerySet[Any]:
        if isinstance(self.only, Speaker):
            return model.objects.filter(speaker__in=self.speakers)
        if isinstance(self.only, Team):
            return model.objects.filter(team=self.only)
        return model.objects.filter(campaign=self.campaign)

    @cached_property
    def survivors(self) -> dict[int, int]:
        """Each merged speaker's person."""
        merged = Speaker.objects.filter(merged_into__gt=0).values_list("pk", "merged_into")
        return dict(merged.filter(merged_into__campaign=self.campaign))

    @cached_property
    def rates(self) -> dict[int, Rates]:
        return {terms.pk: Rates.of(terms) for terms in self.campaign.terms.all()}

    @cached_property
    def team_rates(self) -> dict[int, Rates]:
        teams = list(self.campaign.teams.values_list("pk", "terms"))
        return {team: self.rates[terms] for team, terms in teams}

    @cached_property
    def qualified(self) -> list[tuple[int, int, int, int | None]]:
        """With those who had qualified when they erased takes, at the credit that they had."""
        now = Q(qualified_at__isnull=False, credited_ms__gt=0)
        people = self.speakers.filter(now | Q(kept_ms__gt=0))
        return list(people.values_list("pk", Greatest("credited_ms", "kept_ms"), "terms", "team"))

    @cached_property
    def claims(self) -> fees.Claims:
        return fees.claims_in(self.campaign, self.survivors)

    @cached_property
    def recruits(self) -> dict[int, list[int]]:
        """For each team, the qualified people whose fee is its volunteer's."""
        if isinstance(self.only, Speaker):
            return {}
        found = fees.recruits({pk: team for pk, _, _, team in self.qualified}, self.claims)
        return {self.only.pk: found.get(self.only.pk, [])} if self.only else found

    @cached_property
    def settled(self) -> dict[Key, int]:
        latest = dict(self.rows(Settlement).order_by("pk").values_list("speaker", "hundredths"))
        settled: dict[Key, int] = {}
        for speaker, hundredths in latest.items():
            person = self.survivors.get(speaker, speaker)
            settled[person] = max(hundredths, settled.get(person, 0))
        return settled

    @cached_property
    def earned(self) -> dict[Key, int]:
        earned = {}
        if not isinstance(self.only, Team):
            people, rates = self.qualified, self.rates
            earned = {pk: rates[terms].for_speech(ms) for pk, ms, terms, _ in people}
            # A floor, not a sum on top: someone who qualifies after all is not paid twice.
            for person, hundredths in self.settled.items():
                earned[person] = max(hundredths, earned.get(person, 0))
        for team, recruits in self.recruits.items():
            earned[-team] = self.team_rates[team].for_team(len(recruits))
        return earned

    @cached_property
    def committed(self) -> dict[Key, int]:
        """All that was approved and has not failed."""
        payments = self.rows(Payment).exclude(state=Payment.State.FAILED)
        committed: dict[Key, int] = {}
        person_of = self.survivors.get
        for speaker, team, hundredths in payments.values_list("speaker", "team", "hundredths"):
            key = person_of(speaker, speaker) or -team
            committed[key] = committed.get(key, 0) + hundredths
        return committed

    @cached_property
    def owed(self) -> dict[Key, int]:
        earned, committed = self.earned, self.committed.get
        return {key: due for key, sum_ in earned.items() if (due := sum_ - committed(key, 0)) > 0}

    def adjustment(self, key: Key) -> int:
        """Paid beyond what is now earned. It comes off future pay, and is never a debt."""
        return max(self.committed.get(key, 0) - self.earned.get(key, 0), 0)

    @cached_property
    def qualified_in_team(self) -> Counter[int | None]:
        whole = Books(self.campaign) if isinstance(self.only, Speaker) else self
        return Counter(team for _, _, _, team in whole.qualified)

    def with_details(self, **conditions: bool) -> set[Key]:
        """A merged speaker's details are never the survivor's, or a merge could redirect pay."""
        rows = self.rows(Details).filter(current=True, **conditions)
        return {speaker or -team for speaker, team in rows.values_list("speaker", "team")}
