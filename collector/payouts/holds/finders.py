"""Finds the payees to whom each reason for waiting applies, whether or not they are owed."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, Exists, F, OuterRef
from django.utils.crypto import salted_hmac

from collector.campaigns.models import Team
from collector.checks import scheduling, voice_groups
from collector.payouts.books import Books
from collector.payouts.models import Cover, Details, ErasedCopy, LostMatch, Payment, Settlement
from collector.payouts.payees import KEY, STAFF, Key
from collector.recordings import speaker_flags
from collector.recordings.models import Recording
from collector.review.reviewer import unindexed_campaign_filter


def sharers(books: Books) -> dict[Key, set[Key]]:
    """Map each payee whose account is shared, and not yet allowed, to all who gave that account.

    An account counts whether it is given now or was used for an earlier payment.
    """
    rows = Details.objects.filter(campaign=books.campaign, proposed=False)
    repeated = rows.values("keyed_hash").annotate(times=Count("pk")).filter(times__gt=1)
    accounts = (books.rows(Details) if books.only else repeated).values("keyed_hash")
    rows = rows.filter(keyed_hash__in=accounts).exclude(current=False, failed=True)
    holders: dict[str, set[Key]] = defaultdict(set)
    unallowed: dict[Key, str] = {}
    for own, account, current, allowed in rows.values_list(
        KEY, "keyed_hash", "current", "sharing_allowed"
    ):
        holders[account].add(books.survivors.get(own, own))
        if current and not allowed:
            unallowed[own] = account
    return {key: holders[it] for key, it in unallowed.items() if len(holders[it]) > 1}


def with_proposed_details(books: Books) -> set[Key]:
    """Return those whose change of details waits. A merged speaker's sleeps with their details."""
    rows = books.rows(Details).filter(proposed=True).values_list(KEY, flat=True)
    return set(rows) - books.survivors.keys()


def displaced_details(books: Books) -> dict[Key, list[Details]]:
    """Map each survivor to the working details, for another account, that a merge left unused."""
    unused = books.rows(Details).filter(displaced=True, current=True, failed=False)
    in_use = Details.objects.filter(
        speaker=OuterRef("speaker__merged_into"), current=True, keyed_hash=OuterRef("keyed_hash")
    )
    found = defaultdict(list)
    for row in unused.exclude(Exists(in_use)).order_by("pk"):
        if survivor := books.survivors.get(row.speaker_id):
            found[survivor].append(row)
    return dict(found)


def in_short_teams(books: Books) -> set[Key]:
    """Return the qualified people whose terms wait for a team that is not yet full.

    Someone with no team has none to wait for, and a settlement ends the wait.
    """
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


def unchecked(books: Books) -> set[Key]:
    """Return those with an unchecked take, and all who have sent one since a take that is queued.

    Theirs may turn out to be a copy of it. A take whose check is stuck holds only its owner.
    """
    takes = Recording.objects.filter(source=None).exclude(speaker=None)
    pending = takes.filter(campaign=books.campaign, status=Recording.Status.PENDING)
    owners = dict(pending.values_list("pk", "speaker"))
    speakers = {*owners.values(), *scheduling.awaiting_copy_search(books.campaign)}
    if owners:
        stuck = scheduling.stuck_fast_checks(books.campaign).values_list("subject", flat=True)
        if oldest := min(owners.keys() - set(stuck), default=0):
            since = takes.filter(
                unindexed_campaign_filter("campaign", books.campaign), pk__gt=oldest
            )
            speakers.update(since.values_list("speaker", flat=True).distinct())
    return _people(books, speakers)


def undecided_copies(books: Books) -> set[Key]:
    held = books.campaign.recordings.filter(status=Recording.Status.HELD, source=None)
    return _people(books, held.filter(flags__name="duplicate").values_list("speaker", flat=True))


def unheard(books: Books) -> set[Key]:
    """Return those for whom over a quarter of the speech to be paid for is unheard.

    Speech that is paid for already cannot make up for it. Where only a volunteer's fee is at stake,
    all of the speaker's credit counts.
    """
    percent = books.campaign.listen_percent
    if not percent:
        return set()
    whole = Books(books.campaign) if isinstance(books.only, Team) else books
    people = whole.speakers.filter(credited_ms__gt=F("heard_ms"))
    found = set()
    for pk, terms, to_pay_ms, heard_ms in people.values_list(
        "pk", "terms", "credited_ms", "heard_ms"
    ):
        unheard_ms = to_pay_ms - heard_ms
        if pk in whole.committed and pk in whole.owed:
            to_pay_ms -= whole.rates[terms].credit_for(whole.committed[pk])
        if unheard_ms * 4 > to_pay_ms and (percent >= 100 or _lot(pk) < percent):
            found.add(pk)
    return found


def _lot(person: int) -> int:
    """Return a person's fixed number under 100. It is keyed, so no speaker can work theirs out."""
    return int.from_bytes(salted_hmac("listening", str(person), algorithm="sha256").digest()) % 100


def paid_while_merged(books: Books) -> set[Key]:
    """Return those who were unmerged from someone who is left with more than they earned.

    Paying them now would pay for the same speech twice.
    """
    covers = Cover.objects.filter(
        payment__campaign=books.campaign, payment__team=None, allowed=False
    ).exclude(payment__state__in=Payment.VOID)
    person = books.survivors.get
    pairs = [
        (person(speaker, speaker), person(survivor, survivor))
        for speaker, survivor in covers.values_list("speaker", "survivor")
    ]
    parted = [(one, former) for one, former in pairs if one != former and one in books.owed]
    whole = Books(books.campaign) if books.only else books
    return {one for one, former in parted if whole.adjustment(former)}


def paused(books: Books) -> set[Key]:
    speakers = books.speakers.filter(paused_at__isnull=False)
    return _people(books, speakers.values_list("pk", flat=True))


def held_staff(books: Books) -> set[Key]:
    held = books.campaign.staff.filter(is_held=True)
    return {STAFF - pk for pk in held.values_list("pk", flat=True)}


def flagged_speech(books: Books) -> set[Key]:
    return _people(books, speaker_flags.flagged_speakers(books.campaign))


def matched_voices(books: Books) -> set[Key]:
    return set(voice_groups.matched_people(books.campaign))


def awaiting_deep_checks(books: Books) -> set[Key]:
    return _people(books, scheduling.awaited_speakers(books.campaign))


def erased_undecided(books: Books) -> set[Key]:
    """Return those whose pay or fee rests on erased speech that no coordinator has allowed."""
    people = books.speakers.filter(kept_ms__gt=F("kept_sure_ms"))
    found = set()
    for pk, terms, kept_ms, *sure in people.values_list(
        "pk", "terms", "kept_ms", "kept_sure_ms", "credited_ms"
    ):
        rates, sure_ms = books.rates[terms], max(sure)
        if sure_ms < rates.required_ms or rates.for_speech(sure_ms) < rates.for_speech(kept_ms):
            found.add(pk)
    return found


def marked_by(model: type[LostMatch | ErasedCopy], books: Books) -> set[Key]:
    """Return those on whom an erasure left this mark, which a coordinator has not cleared."""
    speakers = model.objects.filter(campaign=books.campaign)
    return _people(books, speakers.values_list("speaker", flat=True))


def settled_for_more(books: Books) -> set[Key]:
    """Return those who are paid by a settlement, and have less credit than it was agreed for."""
    if isinstance(books.only, Team):
        return set()
    rows = books.rows(Settlement).order_by("pk")
    latest = {row[0]: row[1:] for row in rows.values_list("speaker", "hundredths", "credited_ms")}
    if not latest:
        return set()
    now = {pk: rest for pk, *rest in books.speakers.values_list("pk", "terms", "credited_ms")}
    found = set()
    for speaker, (hundredths, agreed_ms) in latest.items():
        person = books.survivors.get(speaker, speaker)
        terms, credited_ms = now[person]
        if credited_ms < agreed_ms and books.rates[terms].for_speech(credited_ms) < hundredths:
            found.add(person)
    return found


def _people(books: Books, speakers: Iterable[int]) -> set[Key]:
    """Replace each merged speaker's id with their survivor's."""
    return {books.survivors.get(speaker, speaker) for speaker in speakers}
