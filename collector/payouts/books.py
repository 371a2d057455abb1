"""Works out what each payee has earned under their terms, and what the ledger leaves owed.

Nothing here is stored, so it cannot go stale. Sums are in hundredths. A qualified speaker earns a
fee for one volunteer, once, whatever moves and merges follow. Staff earn what `work` has recorded.
"""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, Sum
from django.db.models.functions import Greatest

from collector.campaigns.models import Campaign, Speaker, Team
from collector.campaigns.pay_rates import Rates
from collector.payouts.models import (
    Batch,
    Claim,
    Cover,
    Details,
    Payment,
    Settlement,
    StaffMember,
    Tally,
    Work,
)
from collector.payouts.payees import KEY, STAFF, Key, Payee, columns


class Claims(NamedTuple):
    """The speakers whose fees are already in a volunteer's payment."""

    teams: dict[int, int]  # For each person, the first team whose payment was for them.
    covered: list[tuple[int, int, int]]  # Merged at that time: who, into whom, and the team.
    committed: set[int]  # Those whose fee is in a payment that counts.


class Books:
    """The accounts of a campaign, or of `only` one payee, read in a fixed number of queries.

    With `before`, they leave out that batch's payments in flight and later batches' unsent ones,
    and so show what that batch may still pay.
    """

    def __init__(
        self, campaign: Campaign, only: Payee | None = None, *, before: Batch | None = None
    ) -> None:
        self.campaign, self.only, self.before = campaign, only, before
        everyone = only.same_person() if isinstance(only, Speaker) else campaign.speakers
        self.speakers = everyone.filter(imported_as=None)

    def rows(self, model: Any) -> QuerySet[Any]:
        """Return the model's rows that belong to this campaign or payee."""
        if isinstance(self.only, Speaker):
            return model.objects.filter(speaker__in=self.speakers)
        if self.only:
            return model.objects.filter(**columns(self.only))
        return model.objects.filter(campaign=self.campaign)

    def counted(self, payments: QuerySet[Payment]) -> QuerySet[Payment]:
        """Return those of these payments that count against what is earned."""
        payments = payments.exclude(state__in=Payment.VOID)
        if self.before is None:
            return payments
        own = Q(batch=self.before.pk, state__in=Payment.IN_FLIGHT)
        return payments.exclude(own | Q(batch__gt=self.before.pk, state=Payment.State.APPROVED))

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
        return _load_claims(self)

    @cached_property
    def recruits(self) -> dict[int, list[int]]:
        """For each team, the qualified people whose fee is its volunteer's.

        A removed volunteer has only those who had qualified by then, wherever they are now.
        """
        if isinstance(self.only, Speaker | StaffMember):
            return {}
        removed = {team.pk for team in self.campaign.teams.filter(volunteer_removed=True)}
        kept = self.campaign.kept_fees()
        earns_for = {
            pk: kept.get(pk, None if team in removed else team) for pk, _, _, team in self.qualified
        }
        found = _assign_recruits(earns_for, self.claims)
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
        if not isinstance(self.only, Team | StaffMember):
            people, rates = self.qualified, self.rates
            earned = {pk: rates[terms].for_speech(ms) for pk, ms, terms, _ in people}
            # The larger of the two, so that someone who qualifies after all is not paid twice.
            for person, hundredths in self.settled.items():
                earned[person] = max(hundredths, earned.get(person, 0))
        for team, recruits in self.recruits.items():
            earned[-team] = self.team_rates[team].for_team(len(recruits))
        if not isinstance(self.only, Speaker | Team):
            done = self.tallies.filter(state=Work.State.EARNED).values_list("staff")
            earned |= {STAFF - pk: sum_ for pk, sum_ in done.annotate(Sum("hundredths")) if sum_}
        return earned

    @property
    def tallies(self) -> QuerySet[Tally]:
        """The sums of the work of the campaign's staff, or of that one member."""
        if isinstance(self.only, StaffMember):
            return self.only.tallies.all()
        return Tally.objects.filter(staff__campaign=self.campaign)

    @cached_property
    def committed(self) -> dict[Key, int]:
        """Each payee's total of payments that are approved, sent or paid."""
        return self._totals(self.counted(self.rows(Payment)))

    @cached_property
    def gone_out(self) -> dict[Key, int]:
        """Each payee's total of payments that are sent or paid."""
        return self._totals(self.rows(Payment).filter(state__in=Payment.GONE_OUT))

    @cached_property
    def overpaid(self) -> dict[Key, int]:
        """What has gone out beyond today's earnings, for each payee who has any."""
        earned = self.earned.get
        over = [key for key, sum_ in self.committed.items() if sum_ > earned(key, 0)]
        return {
            key: sum_ for key in over if (sum_ := self.gone_out.get(key, 0) - earned(key, 0)) > 0
        }

    @cached_property
    def owed(self) -> dict[Key, int]:
        """What is earned and not yet committed, for each payee who has any."""
        earned, committed = self.earned, self.committed.get
        return {key: due for key, sum_ in earned.items() if (due := sum_ - committed(key, 0)) > 0}

    @cached_property
    def at_stake(self) -> set[Key]:
        """Those who are owed, and the speakers for whom a volunteer is owed a fee."""
        recruits = [people for team, people in self.recruits.items() if -team in self.owed]
        return self.owed.keys() | (set().union(*recruits) - self.claims.committed)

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
        return set(rows.values_list(KEY, flat=True))

    def _totals(self, payments: QuerySet[Payment]) -> dict[Key, int]:
        totals: dict[Key, int] = {}
        person_of = self.survivors.get
        for own, hundredths in payments.values_list(KEY, "hundredths"):
            key = person_of(own, own)
            totals[key] = totals.get(key, 0) + hundredths
        return totals


def _load_claims(books: Books) -> Claims:
    # A claim outlasts a failed payment, which is owed again to the same volunteer.
    fees = Payment.objects.filter(campaign=books.campaign, team__gt=0)
    fees, person = fees.exclude(state=Payment.State.CANCELLED), books.survivors.get
    counted = set(books.counted(fees).values_list("pk", flat=True))
    teams: dict[int, int] = {}
    committed: set[int] = set()
    claims = Claim.objects.filter(payment__in=fees).order_by("-payment")
    for payment, team, speakers in claims.values_list("payment", "payment__team", "speakers"):
        people = [person(speaker, speaker) for speaker in speakers]
        teams.update(dict.fromkeys(people, team))
        committed.update(people if payment in counted else ())
    covers = Cover.objects.filter(payment__in=fees).order_by("-payment")
    covered = [
        (person(speaker, speaker), person(survivor, survivor), team)
        for speaker, survivor, team in covers.values_list("speaker", "survivor", "payment__team")
    ]
    return Claims(teams, covered, committed)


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
