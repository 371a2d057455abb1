"""Chooses the stimuli that a speaker gets next, and records skips and reports."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.db.models.functions import Random
from django.utils import timezone
from django.utils.translation import gettext as _

from collector.campaigns import capacity, consent, mix
from collector.campaigns.audiences import Reach
from collector.campaigns.models import PoolEntry, Speaker, speakers_who_are
from collector.core.prepared import prepared
from collector.core.refusals import NotAllowed, Refusal
from collector.recordings.models import Offer, Recording
from stimuli.models import Stimulus

MOST_AT_ONCE = 60
SKIPS_BEFORE_SINKING = 5
MOSTLY_SKIPPED = Q(skipped__gte=SKIPS_BEFORE_SINKING, skipped__gt=F("recorded"))
Kind = Stimulus.Kind


class Candidate(NamedTuple):
    """An entry that could be offered. These sort in the order in which they are chosen."""

    offered: int
    kind: str
    lot: float
    recorded: int
    pk: int


def require_may_record(speaker: Speaker) -> None:
    """Refuse new stimuli if recording has stopped, or the speaker's place or consent has lapsed.

    Uploads do not call this: a take that is already made is always stored.
    """
    if not speaker.campaign.is_open or speaker.is_paused:
        raise NotAllowed("not_open", _("Recording has stopped for now. What you sent is safe."))
    capacity.require_place(speaker)
    consent.require_current(speaker)


def next_entries(speaker: Speaker, count: int) -> list[PoolEntry]:
    """Return the speaker's next stimuli, offering more from the pool if needed.

    Asking again gives the same ones, less those since recorded or skipped.
    """
    reach = Reach(speaker)
    waiting = _still_meant(_waiting_offers(speaker.pk, speaker.person_id), speaker, reach)
    if len(waiting) < count and _offer_more(speaker, reach, count - len(waiting)):
        waiting = _still_meant(_waiting_offers(speaker.pk, speaker.person_id), speaker, reach)
    if (ran_out := _has_run_out(speaker, reach, waiting)) != bool(speaker.ran_out_at):
        speaker.ran_out_at = timezone.now() if ran_out else None
        speaker.save(update_fields=["ran_out_at"])
    return waiting[:count]


def skipped_entries(speaker: Speaker, count: int) -> list[PoolEntry]:
    """Return the stimuli that the speaker skipped and may still record, oldest skip first."""
    offers = (
        _open_offers(speaker.pk, speaker.person_id).exclude(skipped_at=None).filter(reported=False)
    )
    return _still_meant(offers.order_by("skipped_at"), speaker, Reach(speaker))[:count]


@transaction.atomic
def skip(speaker: Speaker, stimulus_id: int, *, report: bool = False) -> None:
    """Mark a stimulus as skipped or reported. The pool counts each once for a speaker."""
    entry = entry_for(speaker, stimulus_id)
    entry = entry.replaced_by or entry
    speaker.campaign.lock()
    offer, _created = speaker.offers.get_or_create(entry=entry)
    if offer.skipped_at is None:
        PoolEntry.objects.filter(pk=entry.pk).update(skipped=F("skipped") + 1)
    if report and not offer.reported:
        PoolEntry.objects.filter(pk=entry.pk).update(reported=F("reported") + 1)
    offer.skipped_at, offer.reported = timezone.now(), offer.reported or report
    offer.save(update_fields=["skipped_at", "reported"])


def entry_for(speaker: Speaker, stimulus_id: int) -> PoolEntry:
    """Return the entry of a stimulus that is meant for the speaker, or was once offered to them.

    Retired entries count, since a take may have waited on a phone from before. A corrected question
    gives its correction, but a sentence stays the one that was read.
    """
    for entry in _entries(speaker.campaign_id, stimulus_id):
        live = entry.replaced_by or entry
        is_for_all = live.audience_id is None and live.language in ("", speaker.language)
        if is_for_all or _offers_of(live.pk, speaker.person_id) or live in Reach(speaker):
            return entry if entry.kind == Kind.SENTENCE else live
        raise Refusal("unknown_stimulus", _("That one is for another language or place."))
    raise Refusal("unknown_stimulus", _("That picture or question is not in this campaign."))


@prepared
def _entries(campaign: int, stimulus: int) -> QuerySet[PoolEntry]:
    return PoolEntry.objects.filter(campaign=campaign, stimulus=stimulus).select_related("stimulus")


@prepared
def _offers_of(entry: int, person: int) -> QuerySet:
    return Offer.objects.filter(speaker__in=speakers_who_are(person), entry=entry).values_list("pk")


def _takes(person: int) -> QuerySet[Recording]:
    takes = Recording.objects.filter(speaker__in=speakers_who_are(person), stimulus__isnull=False)
    return takes.exclude(status=Recording.Status.REJECTED)


def _unrecorded(person: int, path: str = "") -> Q:
    """Return a filter for the entries that a person has recorded in none of their wordings."""
    recorded = _takes(person).values("stimulus")
    corrected = PoolEntry.objects.filter(stimulus__in=recorded, replaced_by__isnull=False)
    return ~Q(**{f"{path}stimulus__in": recorded}) & ~Q(
        **{f"{path}pk__in": corrected.values("replaced_by")}
    )


def _open_offers(speaker: int, person: int) -> QuerySet[Offer]:
    """Return the speaker's offers that are neither retired nor recorded by this person."""
    offers = Offer.objects.filter(speaker=speaker, entry__retired=False)
    return offers.filter(_unrecorded(person, "entry__")).select_related("entry__stimulus")


@prepared
def _waiting_offers(speaker: int, person: int) -> QuerySet[Offer]:
    return _open_offers(speaker, person).filter(skipped_at=None).order_by("pk")


def _still_meant(offers: Iterable[Offer], speaker: Speaker, reach: Reach) -> list[PoolEntry]:
    """Return the offers' entries, less those that a change of limits or of the mix took back."""
    kinds = mix.offered_kinds(speaker.campaign)
    return [offer.entry for offer in offers if offer.entry.kind in kinds and offer.entry in reach]


def _has_run_out(speaker: Speaker, reach: Reach, waiting: list[PoolEntry]) -> bool:
    """Tell whether nothing is left that earns credit. Sentences may be left all the same."""
    if not waiting or any(entry.kind != Kind.SENTENCE for entry in waiting):
        return not waiting
    read = _takes(speaker.person_id).filter(is_read=True)
    read_ms = read.aggregate(ms=Sum("credited_ms", default=0))["ms"]
    if read_ms < (speaker.merged_into or speaker).terms.reading_s * 1000:
        return False
    spontaneous = [kind for kind in mix.offered_kinds(speaker.campaign) if kind != Kind.SENTENCE]
    return not _least_offered(_fresh(speaker, reach), spontaneous, 1)


def _fresh(speaker: Speaker, reach: Reach) -> QuerySet[PoolEntry]:
    """Return the entries that are meant for a speaker, and new to them."""
    entries = PoolEntry.objects.filter(reach.filter, campaign=speaker.campaign_id, retired=False)
    entries = entries.exclude(pk__in=Offer.objects.filter(speaker=speaker).values("entry"))
    return entries.filter(_unrecorded(speaker.person_id))


def _least_offered(fresh: QuerySet[PoolEntry], kinds: Sequence[str], count: int) -> list[Candidate]:
    """Return up to `count` entries. Each query reads the index in order, and stops early."""
    found: list[Candidate] = []
    for wanted in (~MOSTLY_SKIPPED, MOSTLY_SKIPPED):
        if len(found) < count:
            rows = fresh.filter(wanted).order_by("offered", "lot").values_list(*Candidate._fields)
            found += sorted(
                Candidate(*row) for kind in kinds for row in rows.filter(kind=kind)[:count]
            )
    return found[:count]


def _offer_more(speaker: Speaker, reach: Reach, count: int) -> bool:
    """Offer up to `count` stimuli in the campaign's mix. Return whether there were any."""
    fresh, shares = _fresh(speaker, reach), mix.shares(speaker.campaign)
    earlier = speaker.offers.count()
    supply: dict[mix.Kinds, list[Candidate]] = {}
    turns: list[mix.Kinds] = []
    while shares and len(turns) < count:
        kinds = mix.turn(shares, earlier + len(turns))
        if kinds not in supply:
            supply[kinds] = _least_offered(fresh, kinds, count)
        if turns.count(kinds) < len(supply[kinds]):
            turns.append(kinds)
        else:
            del shares[kinds]
    if not turns:
        return False
    # A phone may not reach the end of its batch, so the least recorded go first.
    chosen = {
        kinds: iter(sorted(found[: turns.count(kinds)], key=lambda it: (it.kind, it.recorded)))
        for kinds, found in supply.items()
    }
    ids = [next(chosen[kinds]).pk for kinds in turns]
    with transaction.atomic():
        speaker.campaign.lock()
        offers = [Offer(speaker=speaker, entry_id=pk) for pk in ids]
        Offer.objects.bulk_create(offers, ignore_conflicts=True)
        PoolEntry.objects.filter(pk__in=ids).update(offered=F("offered") + 1, lot=Random())
    return True
