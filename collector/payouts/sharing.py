"""Finds accounts that several payees gave, now or for an earlier payment."""

from collections import defaultdict

from django.db.models import Count

from collector.payouts.books import Books
from collector.payouts.models import Details
from collector.payouts.payees import Key


def sharers(books: Books) -> dict[Key, set[Key]]:
    """For each payee whose shared details nobody has allowed yet, all who gave that account."""
    rows = Details.objects.filter(campaign=books.campaign)
    repeated = rows.values("keyed_hash").annotate(times=Count("pk")).filter(times__gt=1)
    accounts = (books.rows(Details) if books.only else repeated).values("keyed_hash")
    rows = rows.filter(keyed_hash__in=accounts).exclude(current=False, failed=True)
    holders: dict[str, set[Key]] = defaultdict(set)
    unallowed: dict[Key, str] = {}
    for speaker, team, account, current, allowed in rows.values_list(
        "speaker", "team", "keyed_hash", "current", "sharing_allowed"
    ):
        own = speaker or -team
        holders[account].add(books.survivors.get(own, own))
        if current and not allowed:
            unallowed[own] = account
    return {key: holders[it] for key, it in unallowed.items() if len(holders[it]) > 1}
