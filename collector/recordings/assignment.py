"""Chooses the stimuli that a speaker gets next, and records skips and reports."""

from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from collector.campaigns import capacity, consent
from collector.campaigns.models import PoolEntry, Speaker, speakers_who_are
from collector.core.prepared import prepared
from collector.core.refusals import NotAllowed, Refusal
from collector.recordings.models import Offer, Recording
from stimuli.models import Stimulus

MOST_AT_ONCE = 60
SKIPS_BEFORE_SINKING = 5
MOSTLY_SKIPPED = Q(skipped__gte=SKIPS_BEFORE_SINKING, skipped__gt=F("recorded"))


def require_may_record(speaker: Speaker) -> None:
    """Refuse new stimuli if recording has stopped, or the speaker's place or consent has lapsed.

    Uploads do not call this: a take that is already made is always stored.
    """
    if not speaker.campaign.is_open or speaker.is_paused:
        raise NotAllowed("not_open", _("Recording has stopped for now. What you sent is safe."))
    capacity.require_place(speaker)
    consent.require_current(speaker)


def next_stimuli(speaker: Speaker, count: int) -> list[Stimulus]:
    """Return the speaker's next stimuli, offering more from the pool if needed.

    Asking again gives the same ones, less those since recorded or skipped.
    """
    offers = _waiting_offers(speaker.pk, speaker.person_id)[:count]
    if len(offers) < count and _offer_more(speaker, count - len(offers)):
        offers = _waiting_offers(speaker.pk, speaker.person_id)[:count]
    if bool(offers) == bool(speaker.ran_out_at):
        speaker.ran_out_at = None if offers else timezone.now()
        speaker.save(update_fields=["ran_out_at"])
    return [offer.entry.stimulus for offer in offers]


def skipped_stimuli(speaker: Speaker, count: int) -> list[Stimulus]:
    """Return the stimuli that the speaker skipped and may still record, oldest skip first."""
    offers = (
        _open_offers(speaker.pk, speaker.person_id).exclude(skipped_at=None).filter(reported=False)
    )
    offers = offers.order_by("skipped_at")
    return [offer.entry.stimulus for offer in offers[:count]]


@transaction.atomic
def skip(speaker: Speaker, stimulus_id: int, *, report: bool = False) -> None:
    """Mark a stimulus as skipped or reported. The pool counts each once for a speaker."""
    entry = entry_for(speaker, stimulus_id)
    speaker.campaign.lock()
    offer, _created = speaker.offers.get_or_create(entry=entry)
    if offer.skipped_at is None:
        PoolEntry.objects.filter(pk=entry.pk).update(skipped=F("skipped") + 1)
    if report and not offer.reported:
        PoolEntry.objects.filter(pk=entry.pk).update(reported=F("reported") + 1)
    offer.skipped_at, offer.reported = timezone.now(), offer.reported or report
    offer.save(update_fields=["skipped_at", "reported"])


def entry_for(speaker: Speaker, stimulus_id: int) -> PoolEntry:
    """Return a stimulus's entry in the pool of the speaker's campaign.

    Retired entries count, since a take may have waited on a phone from before.
    """
    for entry in _entries(speaker.campaign_id, stimulus_id):
        return entry
    raise Refusal("unknown_stimulus", _("That picture or question is not in this campaign."))


@prepared
def _entries(campaign: int, stimulus: int) -> QuerySet[PoolEntry]:
    return PoolEntry.objects.filter(campaign=campaign, stimulus=stimulus).select_related("stimulus")


def _recorded_stimuli(person: int) -> QuerySet:
    takes = Recording.objects.filter(speaker__in=speakers_who_are(person), stimulus__isnull=False)
    return takes.exclude(status=Recording.Status.REJECTED).values("stimulus")


def _open_offers(speaker: int, person: int) -> QuerySet[Offer]:
    """Return the speaker's offers that are neither retired nor recorded by this person."""
    offers = Offer.objects.filter(speaker=speaker, entry__retired=False)
    return offers.exclude(entry__stimulus__in=_recorded_stimuli(person)).select_related(
        "entry__stimulus"
    )


@prepared
def _waiting_offers(speaker: int, person: int) -> QuerySet[Offer]:
    return _open_offers(speaker, person).filter(skipped_at=None).order_by("pk")


@prepared
def _least_offered(campaign: int, speaker: int, person: int) -> QuerySet:
    fresh = (
        PoolEntry.objects.filter(campaign=campaign, retired=False)
        .exclude(pk__in=Offer.objects.filter(speaker=speaker).values("entry"))
        .exclude(stimulus__in=_recorded_stimuli(person))
        .alias(sunk=ExpressionWrapper(MOSTLY_SKIPPED, BooleanField()))
        .order_by("sunk", "offered", "stimulus__kind", "?")
    )
    return fresh.values_list("stimulus__kind", "recorded", "pk")[:MOST_AT_ONCE]


def _offer_more(speaker: Speaker, count: int) -> bool:
    """Offer up to `count` of the least offered stimuli. Return whether there were any."""
    chosen = _least_offered(speaker.campaign_id, speaker.pk, speaker.person_id)[:count]
    if not chosen:
        return False
    # A phone may not reach the end of its batch, so the least recorded go first.
    ids = [pk for _kind, _recorded_so_far, pk in sorted(chosen, key=lambda row: row[:2])]
    with transaction.atomic():
        speaker.campaign.lock()
        offers = [Offer(speaker=speaker, entry_id=pk) for pk in ids]
        Offer.objects.bulk_create(offers, ignore_conflicts=True)
        PoolEntry.objects.filter(pk__in=ids).update(offered=F("offered") + 1)
    return True
