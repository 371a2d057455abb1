"""Adds stimuli to a campaign's pool, limits and retires them, and sets the mix of kinds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum

from accounts.models import User
from collector.campaigns import audit_log, corrections, mix
from collector.campaigns.audiences import Audiences, CampaignScope, tidied
from collector.campaigns.configuration import lock_and_reload, what_the_pool_lacks
from collector.campaigns.models import Campaign, PoolEntry
from collector.core.refusals import Refusal, refusing_bad_input
from stimuli.importing import ImportReport, import_stimuli
from stimuli.models import Pool, Stimulus
from stimuli.report import Group, Placement
from stimuli.starter import install_starter_pool
from stimuli.texts import wording_digest

STARTER = "starter"
BATCH = 500  # Entries to a transaction: uploads are waiting for the campaign's lock.
Kind = Stimulus.Kind


@dataclass
class _Moves:
    """What one import has found so far of entries that change language, by their ids."""

    unlisted: set[int] = field(default_factory=set)  # The source no longer names their language.
    claimed: set[int] = field(default_factory=set)  # New, returned, or taken for another language.

    def predecessor(self, entries: list[PoolEntry]) -> PoolEntry | None:
        """Return the entry that new languages replace, if the source has kept none of the old."""
        present = [it for it in entries if not it.dropped]
        if any(it.pk not in self.unlisted and it.pk not in self.claimed for it in present):
            return None
        leaving = [it for it in present if it.pk in self.unlisted]
        return min(leaving, key=lambda it: it.retired, default=None)


def add_source(
    campaign: Campaign,
    user: User | None,
    source: Path,
    *,
    name: str = "",
    captions: Path | None = None,
    sample: int | None = None,
    kind: str = "",
    language: str = "",
    limits: Mapping[str, str] | None = None,
    pool: Pool | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ImportReport:
    """Import a folder, a zip, a sheet or a text file, and offer what is new in it.

    The report lists the bad rows, which are left out. `kind`, `language` and `limits` stand for
    blank cells.
    """
    scope = CampaignScope(campaign, language, limits)
    pool = pool or Pool.objects.get_or_create(name=f"uploads to campaign {campaign.pk}")[0]
    with refusing_bad_input("invalid"):
        report = import_stimuli(
            source,
            pool,
            captions=captions,
            sample=sample,
            kind=kind,
            scope=scope,
            progress=progress,
        )
    offer(campaign, user, pool, report, name or "/".join(source.resolve().parts[-2:]), progress)
    return report


def offer(
    campaign: Campaign,
    user: User | None,
    pool: Pool,
    report: ImportReport,
    name: str,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Offer what an import has stored, and make its report count what is new to the campaign.

    A source of the same `name` as an earlier one replaces the limits that it gave. What was
    corrected or retired stays so.
    """
    stimuli = [it for it in _stimuli_of(pool) if it.digest in report.placements]
    added, changed = _enter(campaign, stimuli, report.placements, name, progress)
    report.added, report.already_there = added, report.added + report.already_there - added
    report.changed = changed
    if added or changed or report.newly_captioned:
        counts = f"{added:,} added" + (f", {changed:,} given new limits or audio" * bool(changed))
        counts += f", {report.newly_captioned:,} given captions" * bool(report.newly_captioned)
        audit_log.record(campaign, user, audit_log.Kind.POOL, f"Imported {name}: {counts}")


def add_starter(campaign: Campaign, user: User | None) -> None:
    if added := add_pool(campaign, install_starter_pool()):
        summary = f"Imported the starter pool: {added:,} added"
        audit_log.record(campaign, user, audit_log.Kind.POOL, summary)


def add_pool(campaign: Campaign, pool: Pool) -> int:
    """Offer a pool's stimuli in a campaign, and return how many are new to it."""
    return _enter(campaign, _stimuli_of(pool, Q(entries__campaign=campaign)), {}, "", None)[0]


@transaction.atomic
def set_mix(
    campaign: Campaign, user: User | None, shares: Mapping[str, object], *, checks_pool: bool = True
) -> None:
    """Set the shares of "pictures", "questions" and "sentences". None at all is the usual mix.

    A kind that is left out, or has the share 0, is not offered.
    """
    wanted = mix.checked(shares)
    lock_and_reload(campaign)
    if wanted == campaign.mix:
        return
    summary = f"Changed the mix: {mix.in_words(campaign.mix)} → {mix.in_words(wanted)}"
    if checks_pool and campaign.state != Campaign.State.DRAFT:
        _require_supply(campaign, wanted)
    before, campaign.mix = mix.offered_kinds(campaign), wanted
    campaign.save(update_fields=["mix"])
    _clear_ran_out(campaign, campaign.pool.exclude(kind__in=before))
    audit_log.record(campaign, user, audit_log.Kind.POOL, summary)


def _require_supply(campaign: Campaign, shares: dict[str, float]) -> None:
    """Refuse a mix under which the pool would lack more than it does now."""
    lacked, mixed = what_the_pool_lacks(campaign), copy(campaign)
    mixed.mix = shares
    if lacks := [it for it in what_the_pool_lacks(mixed) if it not in lacked]:
        raise Refusal("unready", " ".join(["With this mix, speakers could not finish.", *lacks]))


@transaction.atomic
def set_retired(
    campaign: Campaign, user: User | None, entries: QuerySet[PoolEntry], retired: bool
) -> int:
    """Stop offering stimuli, or offer them again, and count them. Their takes stay."""
    campaign.lock()
    changing = entries.filter(replaced_by=None).exclude(retired=retired)
    return _update(campaign, user, changing, "Retired" if retired else "Restored", retired=retired)


@transaction.atomic
def set_limits(
    campaign: Campaign, user: User | None, entries: QuerySet[PoolEntry], groups: list[Group]
) -> int:
    """Offer stimuli only to these groups, or with none to everyone. Count those that changed."""
    campaign.lock()
    audience = Audiences(campaign).id_for(groups)
    changing = entries.filter(replaced_by=None).exclude(audience=audience)
    return _update(campaign, user, changing, "Changed the limits of", audience=audience)


def _update(
    campaign: Campaign, user: User | None, entries: QuerySet[PoolEntry], done: str, **values: object
) -> int:
    ids = list(entries.order_by().values_list("pk", flat=True))
    for start in range(0, len(ids), 10 * BATCH):
        batch = campaign.pool.filter(pk__in=ids[start : start + 10 * BATCH])
        batch.update(**values)
        _clear_ran_out(campaign, batch)
    if ids:
        what = f"{len(ids):,} stimuli" if ids[1:] else campaign.pool.get(pk=ids[0]).stimulus
        audit_log.record(campaign, user, audit_log.Kind.POOL, f"{done} {what}")
    return len(ids)


def _stimuli_of(pool: Pool, but: Q | None = None) -> list[Stimulus]:
    stimuli = pool.stimuli.exclude(but or Q()).order_by("pk")
    return list(stimuli.only("pool", "kind", "text", "language", "digest"))


def _enter(
    campaign: Campaign,
    stimuli: list[Stimulus],
    placements: Mapping[str, Placement],
    source: str,
    progress: Callable[[int, int], None] | None,
) -> tuple[int, int]:
    """Give each stimulus an entry, unless one has its content. Count the new and changed ones."""
    added = changed = 0
    touched: list[int] = []
    moves = _Moves()
    digests = {it.pk: _content_digest(it) for it in stimuli}
    listed_in: dict[str, set[str]] = defaultdict(set)
    for stimulus in stimuli:
        listed_in[digests[stimulus.pk]].add(stimulus.language)
    for start in range(0, len(stimuli), BATCH):
        with transaction.atomic():
            campaign.lock()
            batch = [(it, digests[it.pk]) for it in stimuli[start : start + BATCH]]
            new, altered = _enter_batch(campaign, batch, listed_in, placements, source, moves)
        added, changed = added + len(new), changed + len(altered)
        touched += [entry.pk for entry in (*new, *altered)]
        if progress:
            progress(start + len(batch), len(stimuli))
    # Last, since a later row may take one over.
    changed += _drop(campaign, sorted(moves.unlisted - moves.claimed))
    if touched:
        _clear_ran_out(campaign, campaign.pool.filter(pk__range=(min(touched), max(touched))))
    return added, changed


def _enter_batch(
    campaign: Campaign,
    stimuli: list[tuple[Stimulus, str]],
    listed_in: Mapping[str, set[str]],
    placements: Mapping[str, Placement],
    source: str,
    moves: _Moves,
) -> tuple[list[PoolEntry], list[PoolEntry]]:
    """Enter stimuli, each with its content's digest. `listed_in` has each content's languages."""
    audiences = Audiences(campaign)
    alike = _entries_by_digest(campaign, {digest for _, digest in stimuli} - {""})
    there = campaign.pool.filter(stimulus__in=[stimulus.pk for stimulus, _ in stimuli])
    present = set(there.values_list("stimulus", flat=True))
    new, changed, heirs = [], [], []
    for stimulus, digest in stimuli:
        placement = placements.get(stimulus.digest)
        moves.unlisted.update(it.pk for it in alike[digest] if _is_unlisted(it, source, listed_in))
        old = moves.predecessor(alike[digest])
        if known := _entry_for(stimulus.language, alike[digest]):
            before = known.language, known.audience_id, known.audio, known.dropped
            files = known.imported, known.audio_files
            if placement:
                if known.dropped or known.pk in moves.unlisted:
                    moves.claimed.add(known.pk)
                if stimulus.language or known.pk in moves.unlisted:
                    known.language = stimulus.language
                if known.dropped:
                    known.retired, known.dropped = known.retired and known.was_retired, False
                    if old:
                        heirs.append((_succeed(known, old), old))
                _place(known, placement, source, audiences)
            if before != (known.language, known.audience_id, known.audio, known.dropped):
                changed.append(known)
            elif files == (known.imported, known.audio_files):
                continue
            state = ["language", "audience", "retired", "dropped"]
            known.save(update_fields=[*state, "audio", "audio_files", "imported"])
        elif stimulus.pk not in present or alike[digest]:  # With no digest, only its id tells.
            entry = PoolEntry(campaign=campaign, stimulus=stimulus, digest=digest)
            entry.kind, entry.language = stimulus.kind, stimulus.language
            if stimulus.pk in present:  # Its own entry has moved to another language.
                entry.stimulus = corrections.own_copy(entry, stimulus.text)
            if old:
                heirs.append((_succeed(entry, old), old))
            _place(entry, placement or Placement(), source, audiences)
            new.append(entry)
    PoolEntry.objects.bulk_create(new)
    moves.claimed.update(entry.pk for entry in new)
    for entry, old in heirs:
        if old.replaced.exists():
            _inherit_wording(entry, old)
    return new, changed


def _entries_by_digest(campaign: Campaign, digests: set[str]) -> dict[str, list[PoolEntry]]:
    """Return the entries that have each content, or had it before a correction."""
    alike: dict[str, list[PoolEntry]] = defaultdict(list)
    loaded: dict[int, PoolEntry] = {}  # One object for each, though it has several wordings.
    found = campaign.pool.filter(digest__in=digests).select_related("replaced_by")
    for entry in found.order_by("pk"):
        live = entry.replaced_by or entry
        alike[entry.digest].append(loaded.setdefault(live.pk, live))
    return alike


def _drop(campaign: Campaign, entries: list[int]) -> int:
    """Retire entries until their source names their language again, and count them."""
    dropped = 0
    for start in range(0, len(entries), BATCH):
        with transaction.atomic():
            campaign.lock()
            leaving = campaign.pool.filter(pk__in=entries[start : start + BATCH], dropped=False)
            dropped += leaving.update(was_retired=F("retired"), retired=True, dropped=True)
    return dropped


def _content_digest(stimulus: Stimulus) -> str:
    if stimulus.digest and stimulus.language and stimulus.text:
        return wording_digest(stimulus.kind, stimulus.text)
    return stimulus.digest


def _is_unlisted(entry: PoolEntry, source: str, listed_in: Mapping[str, set[str]]) -> bool:
    """Return whether an entry's only source now names none of its wordings in its language."""
    if entry.imported.keys() != {source} or entry.language in listed_in.get(entry.digest, ()):
        return False
    earlier = entry.replaced.values_list("digest", flat=True)
    return not any(entry.language in listed_in.get(digest, ()) for digest in earlier)


def _entry_for(language: str, entries: list[PoolEntry]) -> PoolEntry | None:
    """Return the entry in this language, or else one where either side names none."""
    fitting = [
        it
        for it in entries
        if it.language == language or (not it.dropped and "" in (it.language, language))
    ]
    return min(fitting, key=lambda it: (it.language != language, it.retired), default=None)


def _succeed(entry: PoolEntry, predecessor: PoolEntry) -> PoolEntry:
    """Give an entry the limits of the one that it replaces, and retire it if that was."""
    entry.retired, entry.imported = predecessor.retired, predecessor.imported
    entry.audience_id = predecessor.audience_id
    return entry


def _inherit_wording(entry: PoolEntry, predecessor: PoolEntry) -> None:
    try:
        corrections.correct(entry, None, predecessor.stimulus.text)
    except Refusal:  # This language has the corrected wording already.
        entry.campaign.pool.filter(pk=entry.pk).update(retired=True)


def _place(entry: PoolEntry, placement: Placement, source: str, audiences: Audiences) -> None:
    """Apply what a source says that no source has said before, so that edits by hand stay."""
    before = tidied(_joined(entry.imported.values()))
    entry.imported = entry.imported | ({source: tidied(placement.groups)} if source else {})
    if (groups := tidied(_joined(entry.imported.values()))) != before:
        entry.audience_id = audiences.id_for(groups)
    if placement.audio and placement.audio not in entry.audio_files:
        entry.audio, entry.audio_files = placement.audio, [*entry.audio_files, placement.audio]


def _joined(lists: Iterable[list[Group]]) -> list[Group]:
    return [group for groups in lists for group in groups]


def _clear_ran_out(campaign: Campaign, entries: QuerySet[PoolEntry]) -> None:
    """Forget that speakers ran out, if one of these entries is theirs to record and earns."""
    live = entries.filter(retired=False, kind__in=mix.offered_kinds(campaign))
    ran_out = campaign.speakers.exclude(ran_out_at=None)
    if not ran_out.exists() or not live.exists():
        return
    supply: dict[tuple[bool, str, int | None], set[int]] = defaultdict(set)
    for kind, language, audience, pk in live.values_list(
        "kind", "language", "audience", "stimulus"
    ):
        supply[kind == Kind.SENTENCE, language, audience].add(pk)
    skips = ran_out.filter(offers__entry__in=live, offers__skipped_at__isnull=False)
    takes = ran_out.filter(
        recordings__stimulus__in=live.values("stimulus"),
        recordings__status__in=["pending", "accepted", "held"],
    )
    used: dict[int, set[int]] = defaultdict(set)
    for pk, stimulus in (
        *skips.values_list("pk", "offers__entry__stimulus"),
        *takes.values_list("pk", "recordings__stimulus"),
    ):
        used[pk].add(stimulus)
    read_ms = Sum("recordings__credited_ms", filter=Q(recordings__is_read=True), default=0)
    audiences, supplied = Audiences(campaign), []
    for speaker in ran_out.annotate(read_ms=read_ms).select_related("terms"):
        reading_earns = speaker.read_ms < speaker.terms.reading_s * 1000
        if any(
            not supply[is_read, language, audience] <= used[speaker.pk]
            for is_read in {False, reading_earns}
            for language in ("", speaker.language)
            for audience in (None, *audiences.of(speaker))
        ):
            supplied.append(speaker.pk)
    campaign.speakers.filter(pk__in=supplied).update(ran_out_at=None)
