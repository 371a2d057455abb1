"""Finds the speakers whose pay should not go out yet."""

from collections.abc import Iterable

from django.db.models import F

from collector.campaigns.models import Team
from collector.checks.deep import doubting
from collector.payouts.books import Books
from collector.payouts.models import Cover, LostMatch, Payment
from collector.payouts.payees import Key
from collector.recordings.models import Recording


def paused(books: Books) -> set[Key]:
    speakers = books.speakers.filter(paused_at__isnull=False)
    return _people(books, speakers.values_list("pk", flat=True))


def unchecked(books: Books) -> set[Key]:
    """Whoever has sent a take since the oldest unchecked one: it is theirs, or may be its copy."""
    pending = books.campaign.recordings.filter(status=Recording.Status.PENDING, source=None)
    oldest = pending.order_by("received_at").values_list("received_at", flat=True).first()
    if oldest is None:
        return set()
    since = books.speakers.filter(withdrawn_at=None).exclude(last_take_at__lt=oldest)
    own = pending.exclude(speaker=None).values_list("speaker", flat=True).distinct()
    return _people(books, [*since.values_list("pk", flat=True), *own])


def flagged_speech(books: Books) -> set[Key]:
    return _people(books, doubting.doubted(books.campaign))


def matched_voices(books: Books) -> set[Key]:
    return set(doubting.matched(books.campaign))


def awaiting_deep_checks(books: Books) -> set[Key]:
    return _people(books, doubting.awaited(books.campaign))


def erased_in_doubt(books: Books) -> set[Key]:
    """Only where the speech in doubt makes a difference to the pay or to a fee."""
    people = books.speakers.filter(kept_ms__gt=F("kept_sure_ms"))
    found = set()
    for pk, terms, kept_ms, *sure in people.values_list(
        "pk", "terms", "kept_ms", "kept_sure_ms", "credited_ms"
    ):
        rates, sure_ms = books.rates[terms], max(sure)
        if sure_ms < rates.required_ms or rates.for_speech(sure_ms) < rates.for_speech(kept_ms):
            found.add(pk)
    return found


def lost_matches(books: Books) -> set[Key]:
    speakers = LostMatch.objects.filter(campaign=books.campaign)
    return _people(books, speakers.values_list("speaker", flat=True))


def in_short_teams(books: Books) -> set[Key]:
    """Someone with no team has none to wait for, and a settlement ends the wait."""
    if isinstance(books.only, Team):
        return set()
    people = books.qualified
    waiting = {terms for terms, rates in books.rates.items() if rates.waits_for_team}
    bound = {pk: team for pk, _, terms, team in people if terms in waiting and team}
    if not bound:
        return set()
    counts = books.qualified_in_team
    short = {team for team, rates in books.team_rates.items() if counts[team] < rates.team_size}
    return {pk for pk, team in bound.items() if team in short} - books.settled.keys()


def paid_while_merged(books: Books) -> set[Key]:
    """Unmerged from someone who is left with more than they earned: the same speech, twice."""
    covers = Cover.objects.filter(
        payment__campaign=books.campaign, payment__team=None, allowed=False
    ).exclude(payment__state=Payment.State.FAILED)
    person = books.survivors.get
    pairs = [
        (person(speaker, speaker), person(survivor, survivor))
        for speaker, survivor in covers.values_list("speaker", "survivor")
    ]
    parted = [(one, former) for one, former in pairs if one != former and one in books.owed]
    whole = Books(books.campaign) if books.only else books
    return {one for one, former in parted if whole.adjustment(former)}


def _people(books: Books, speakers: Iterable[int]) -> set[Key]:
    return {books.survivors.get(speaker, speaker) for speaker in speakers}
