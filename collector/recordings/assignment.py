"""Chooses the stimuli that a speaker gets next, and records skips and reports."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.db.models.expressions import RawSQL
from django.db.models.functions import Random
from django.utils import timezone
from django.utils.translation import gettext as _

from collector.campaigns import capacity, consent, mix
from collector.campaigns.audiences import Reach
from collector.campaigns.models import PoolEntry, Speaker
from collector.core import sql
from collector.core.columns import Columns
from collector.core.refusals import NotAllowed, Refusal
from collector.recordings.models import Offer, Recording
from stimuli.models import Stimulus

MOST_AT_ONCE = 60
SKIPS_BEFORE_SINKING = 5
MOSTLY_SKIPPED = Q(skipped__gte=SKIPS_BEFORE_SINKING, skipped__gt=F("recorded"))
Kind = Stimulus.Kind

ENTRY = Columns(
    PoolEntry, "entry", "stimulus", "kind", "language", "audience", "audio", "replaced_by"
)
STIMULUS = Columns(Stimulus, "stimulus", "kind", "text", "rendition")
ENTRIES = f"""
    SELECT {ENTRY}, {STIMULUS} FROM campaigns_poolentry entry
    JOIN stimuli_stimulus stimulus ON stimulus.id = entry.stimulus_id
"""
ENTRY_OF_STIMULUS = f"{ENTRIES} WHERE entry.campaign_id = %s AND entry.stimulus_id = %s"
PERSON = "SELECT id FROM campaigns_speaker WHERE id = %s OR merged_into_id = %s"
WAS_OFFERED = f"SELECT 1 FROM recordings_offer WHERE entry_id = %s AND speaker_id IN ({PERSON})"
# The entries that a person has recorded in any of their wordings. The same words in another
# language count too, since an import can hand one language's entry to the speakers of another.
RECORDED = f"""
    SELECT coalesce(alike.replaced_by_id, alike.id, said.replaced_by_id, said.id)
    FROM recordings_recording take
    JOIN campaigns_poolentry said
        ON said.campaign_id = take.campaign_id AND said.stimulus_id = take.stimulus_id
    LEFT JOIN campaigns_poolentry alike
        ON alike.campaign_id = said.campaign_id AND alike.digest = nullif(said.digest, '')
    WHERE take.status <> 'rejected' AND take.speaker_id IN ({PERSON})
"""
OPEN_OFFERS = f"""
    {ENTRIES} JOIN recordings_offer offer ON offer.entry_id = entry.id
    WHERE offer.speaker_id = %s AND NOT entry.retired AND entry.id NOT IN ({RECORDED})
"""
WAITING = f"{OPEN_OFFERS} AND offer.skipped_at IS NULL ORDER BY offer.id"
SKIPPED = f"{OPEN_OFFERS} AND skipped_at IS NOT NULL AND NOT offer.reported ORDER BY skipped_at"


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
    waiting = _offered(WAITING, speaker, reach)
    if len(waiting) < count and _offer_more(speaker, reach, count - len(waiting)):
        waiting = _offered(WAITING, speaker, reach)
    if (ran_out := _has_run_out(speaker, reach, waiting)) != bool(speaker.ran_out_at):
        speaker.ran_out_at = timezone.now() if ran_out else None
        speaker.save(update_fields=["ran_out_at"])
    return waiting[:count]


def skipped_entries(speaker: Speaker, count: int) -> list[PoolEntry]:
    """Return the stimuli that the speaker skipped and may still record, oldest skip first."""
    return _offered(SKIPPED, speaker, Reach(speaker))[:count]


@transaction.atomic
def skip(speaker: Speaker, stimulus_id: int, *, report: bool = False) -> None:
    """Mark a stimulus as skipped or reported. The pool counts each once for a speaker."""
    entry = entry_for(speaker, stimulus_id)
    entry = entry.replaced_by or entry
    speaker.lock()
    offer, _created = speaker.offers.get_or_create(entry=entry)
    counts = {
        "skipped": F("skipped") + int(offer.skipped_at is None),
        "reported": F("reported") + int(report and not offer.reported),
    }
    offer.skipped_at, offer.reported = timezone.now(), offer.reported or report
    offer.save(update_fields=["skipped_at", "reported"])
    PoolEntry.objects.filter(pk=entry.pk).update(**counts)


def entry_for(speaker: Speaker, stimulus_id: int) -> PoolEntry:
    """Return the entry of a stimulus that is meant for the speaker, or was once offered to them.

    Retired entries count, since a take may have waited on a phone from before. A corrected question
    gives its correction, but a sentence stays the one that was read.
    """
    for entry in _entries(ENTRY_OF_STIMULUS, speaker.campaign_id, stimulus_id):
        live = entry.replaced_by or entry
        is_for_all = live.audience_id is None and live.language in ("", speaker.language)
        if is_for_all or _was_offered(live, speaker) or live in Reach(speaker):
            return entry if entry.kind == Kind.SENTENCE else live
        raise Refusal("unknown_stimulus", _("That one is for another language or place."))
    raise Refusal("unknown_stimulus", _("That picture or question is not in this campaign."))


def _entries(statement: str, *values: int) -> Iterator[PoolEntry]:
    for row in sql.rows(statement, *values):
        entry = ENTRY.first(row)
        entry.stimulus = STIMULUS.last(row)
        yield entry


def _was_offered(entry: PoolEntry, speaker: Speaker) -> bool:
    return bool(sql.rows(WAS_OFFERED, entry.pk, speaker.person_id, speaker.person_id))


def _offered(statement: str, speaker: Speaker, reach: Reach) -> list[PoolEntry]:
    """Return offers' entries, less those that a change of limits or of the mix took back."""
    kinds = mix.offered_kinds(speaker.campaign)
    entries = _entries(statement, speaker.pk, speaker.person_id, speaker.person_id)
    return [entry for entry in entries if entry.kind in kinds and entry in reach]


def _has_run_out(speaker: Speaker, reach: Reach, waiting: list[PoolEntry]) -> bool:
    """Tell whether nothing is left that earns credit. Sentences may be left all the same."""
    if not waiting or any(entry.kind != Kind.SENTENCE for entry in waiting):
        return not waiting
    read = Recording.objects.filter(speaker__in=speaker.same_person(), is_read=True)
    read_ms = read.aggregate(ms=Sum("credited_ms", default=0))["ms"]
    if read_ms < (speaker.merged_into or speaker).terms.reading_s * 1000:
        return False
    spontaneous = [kind for kind in mix.offered_kinds(speaker.campaign) if kind != Kind.SENTENCE]
    return not _least_offered(_fresh(speaker, reach), spontaneous, 1)


def _fresh(speaker: Speaker, reach: Reach) -> QuerySet[PoolEntry]:
    """Return the entries that are meant for a speaker, and new to them."""
    entries = PoolEntry.objects.filter(reach.filter, campaign=speaker.campaign_id, retired=False)
    entries = entries.exclude(pk__in=Offer.objects.filter(speaker=speaker).values("entry"))
    return entries.exclude(pk__in=RawSQL(RECORDED, [speaker.person_id] * 2))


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
        speaker.lock()
        offers = [Offer(speaker=speaker, entry_id=pk) for pk in ids]
        Offer.objects.bulk_create(offers, ignore_conflicts=True)
        # Locked in order, since others are offered the same entries at this moment.
        locked = PoolEntry.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
        PoolEntry.objects.filter(pk__in=locked).update(offered=F("offered") + 1, lot=Random())
    return True
