"""Previews a coordinator's new thresholds on measured recordings, then applies them.

Both steps work from the stored measurements. The console runs each in a background job, and a
program calls `change_rules`.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log, rule_table
from collector.campaigns.configuration import lock_and_reload
from collector.campaigns.models import Campaign, RuleChange, Speaker
from collector.checks.imports import findings_of
from collector.checks.jobs import REFLAG, RULE_CHANGE
from collector.core.refusals import Conflict
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.recordings import credit
from collector.recordings.models import Flag, Measurement, Recording
from qc.flags import Stage, raised_by
from qc.rules import Finding, Measurements, Rules

MEASURED_FLAGS = raised_by(Stage.RULES)
# Small, so that uploads never wait long for the campaign's lock.
PEOPLE_A_BATCH = 4
IMPORTS_A_GROUP = 50
RELEASES_A_BATCH = 50
Heartbeat = Callable[[], None]
Status = Recording.Status
State = RuleChange.State
EFFECTS = {
    "held": "Accepted takes that become held",
    "released": "Held takes that become accepted",
    "spared": "Takes that stay accepted, as their speakers have qualified",
    "reflagged": "Takes whose flags change",
    "credited_ms": "Change in credited minutes",
    "newly_qualified": "Speakers who newly qualify",
}


@dataclass
class Effect:
    """The counts of what a change of rules did, or would do."""

    held: int = 0
    released: int = 0
    spared: int = 0  # Would be held, but their speakers have already earned their pay.
    reflagged: int = 0
    credited_ms: int = 0
    newly_qualified: int = 0


def counts(effect: dict[str, Any]) -> dict[str, float]:
    """Return the figures of an effect, by their labels."""
    return {
        label: round(effect[name] / 60_000, 1) if name == "credited_ms" else effect[name]
        for name, label in EFFECTS.items()
        if name in effect
    }


def change_rules(campaign: Campaign, user: User | None, wanted: dict[str, Any]) -> bool:
    """Give the campaign these rules, as `rule_table.current` lists them. Return whether any moved.

    A job then flags the recordings anew, so show their `preview` first.
    """
    campaign.refresh_from_db(fields=["rule_values"])
    if not (changes := rule_table.changes(campaign, wanted)):
        return False
    with transaction.atomic():
        _save(campaign, changes, user)
        _refuse_while_applying(campaign)
        if campaign.recordings.exists():
            queue.enqueue_next(REFLAG, campaign.pk)
    return True


def reflag(lease: Lease) -> None:
    """Flag the leased campaign's recordings by the rules that it has now."""
    campaign = Campaign.objects.get(pk=lease.job.subject)
    _reflag(campaign, campaign.rules, lease.extend, keep=True)
    lease.finish()


@transaction.atomic
def propose(campaign: Campaign, changes: dict[str, Any], user: User) -> RuleChange:
    """Record a change of rules, and queue its preview."""
    change = campaign.rule_changes.create(user=user, changes=changes, before=campaign.rule_values)
    queue.enqueue(RULE_CHANGE, change.pk)
    return change


@transaction.atomic
def confirm(change: RuleChange, user: User) -> dict[str, Any]:
    """Queue a previewed change to be applied.

    If other rules have changed since the preview, queue a new preview instead, and return those.
    """
    campaign = change.campaign
    lock_and_reload(campaign)
    previewed = RuleChange.objects.filter(pk=change.pk, state=State.PREVIEWED)
    if not previewed.exists():
        return {}
    _refuse_while_applying(campaign)
    before = asdict(Rules(**change.before))
    moved = {name: now for name, now in asdict(campaign.rules).items() if now != before[name]}
    state = State.PREVIEWING if moved else State.APPLYING
    previewed.update(state=state, user=user, before=campaign.rule_values)
    queue.enqueue_next(RULE_CHANGE, change.pk)
    return moved


def run_change(lease: Lease) -> None:
    """Preview the leased change, or apply it if it is confirmed, and store the effect.

    If it would no longer do what was confirmed, it goes back to being a preview.
    """
    change = RuleChange.objects.get(pk=lease.job.subject)
    campaign, applying = change.campaign, change.state == State.APPLYING
    # Where the rules differ, an interrupted run has saved them, and this one must finish its work.
    if not applying or campaign.rule_values == change.before:
        found = asdict(preview(campaign, change.changes, lease.extend))
        confirmed = {name: (change.effect or {}).get(name) for name in found}
        outdated = applying and found != confirmed
        change.effect = found | {"confirmed": confirmed} if outdated else found
        change.state, applying = State.PREVIEWED, applying and not outdated
    if applying:
        effect = apply(campaign, change.changes, change.user, lease.extend)
        change.state, change.effect = State.APPLIED, asdict(effect)
    with transaction.atomic():
        lease.finish()
        change.save(update_fields=["state", "effect"])


def preview(
    campaign: Campaign, changes: dict[str, Any], heartbeat: Heartbeat = lambda: None
) -> Effect:
    """Return the effect that these changes would have, and keep none of it."""
    return _reflag(campaign, replace(campaign.rules, **changes), heartbeat, keep=False)


def apply(
    campaign: Campaign, changes: dict[str, Any], user: User, heartbeat: Heartbeat = lambda: None
) -> Effect:
    """Save the new rules, and flag the campaign's recordings by them.

    It is safe to run again: a second run finishes what an interrupted one left.
    """
    _save(campaign, changes, user)
    return _reflag(campaign, campaign.rules, heartbeat, keep=True)


def release_silent_takes(lease: Lease) -> None:
    """Credit the leased campaign's takes that an earlier version held for their silence alone.

    Nothing becomes held, and a person's verdict stands.
    """
    campaign = Campaign.objects.get(pk=lease.job.subject)
    holds = Flag.objects.filter(name="mostly_silent", holds=True, recording__campaign=campaign)
    enough_ms = campaign.rules.min_voiced_if_silent_s * 1000
    outdated = holds.filter(recording__voiced_ms__gte=enough_ms).order_by("recording__speaker")
    pks = iter(list(outdated.values_list("pk", flat=True)))
    while batch := list(islice(pks, RELEASES_A_BATCH)):
        lease.extend()
        with transaction.atomic():
            campaign.lock()
            flags = list(holds.filter(pk__in=batch).select_related("recording"))
            campaign.refresh_from_db(fields=["rule_values"])
            if not flags or campaign.rules.min_voiced_if_silent_s * 1000 != enough_ms:
                continue
            holds.filter(pk__in=batch).update(holds=False)
            credit.settle(flag.recording for flag in flags if flag.recording)
            summary = f"Mostly silent takes with enough speech are no longer held: {len(flags)}"
            audit_log.record(campaign, None, audit_log.Kind.RULES, summary)
    lease.finish()


@transaction.atomic
def _save(campaign: Campaign, changes: dict[str, Any], user: User | None) -> None:
    lock_and_reload(campaign)
    before = asdict(campaign.rules)
    campaign.rule_values = asdict(replace(campaign.rules, **changes))
    campaign.save(update_fields=["rule_values"])
    moves = [rule_table.describe(n, before[n], to) for n, to in changes.items() if before[n] != to]
    if moves:
        what = "; ".join(f"{label}: {old} → {new}" for label, old, new in moves)
        audit_log.record(campaign, user, audit_log.Kind.RULES, f"Changed the rules. {what}")


def _refuse_while_applying(campaign: Campaign) -> None:
    if campaign.rule_changes.filter(state=State.APPLYING).exists():
        raise Conflict("stale", "Another change of rules is being applied. Try again after it.")


def _reflag(campaign: Campaign, rules: Rules, heartbeat: Heartbeat, *, keep: bool) -> Effect:
    """Replace the flags a few people at a time, and roll each batch back unless `keep`."""
    effect, by_person = Effect(), _changed_findings(campaign, rules, heartbeat)
    people = iter(by_person.values())
    while batch := list(islice(people, PEOPLE_A_BATCH)):
        heartbeat()
        with transaction.atomic():
            lock_and_reload(campaign)
            if keep and campaign.rules != rules:
                break  # A later change flags them all by its own rules.
            _replace_flags({pk: found for takes in batch for pk, found in takes.items()}, effect)
            # A preview is the real thing, undone, so the two cannot disagree.
            transaction.set_rollback(not keep)
    return effect


def _changed_findings(
    campaign: Campaign, rules: Rules, heartbeat: Heartbeat
) -> dict[object, dict[int, list[Finding]]]:
    """Return, for each person, the new findings of the recordings whose flags would change."""
    stored = defaultdict(set)
    flags = Flag.objects.filter(recording__campaign=campaign, name__in=MEASURED_FLAGS)
    for pk, name, holds in flags.values_list("recording", "name", "holds"):
        stored[pk].add((name, holds))
    differing: dict[object, dict[int, list[Finding]]] = defaultdict(dict)
    rows = Measurement.objects.filter(recording__campaign=campaign).values_list(
        "recording",
        "recording__speaker",
        "recording__speaker__merged_into",
        "recording__source",
        "recording__is_read",
        "figures",
    )
    after = 0
    # In pages, so that no read stays open while the lease is extended.
    while page := list(rows.filter(recording__gt=after).order_by("recording")[:5000]):
        heartbeat()
        after = page[-1][0]
        for pk, speaker, survivor, source, is_read, figures in page:
            found = findings_of(
                Measurements(**figures), rules, imported=bool(source), is_read=is_read
            )
            if {(each.name, each.holds) for each in found} != stored.get(pk, set()):
                # An imported speaker can have thousands, and has no credit to keep whole.
                whose = f"imports {pk // IMPORTS_A_GROUP}" if source else survivor or speaker
                differing[whose or f"alone {pk}"][pk] = found
    return differing


def _replace_flags(found: dict[int, list[Finding]], effect: Effect) -> None:
    """Store the new findings, settle credit, and add what changed to `effect`.

    An accepted take of someone who has already earned their pay is noted, never held.
    """
    takes = list(Recording.objects.filter(pk__in=found).select_related("speaker"))
    people = Speaker.objects.filter(pk__in={t.speaker.person_id for t in takes if t.speaker})
    before = {person.pk: person for person in people}
    flags = []
    for take in takes:
        new = found[take.pk]
        person = before[take.speaker.person_id] if take.speaker else None
        earned = person and (person.qualified_at or person.kept_ms)
        if earned and take.status == Status.ACCEPTED and any(each.holds for each in new):
            new = [replace(each, holds=False) for each in new]
            effect.spared += 1
        flags += [Flag(recording=take, **asdict(each)) for each in new]
    Flag.objects.filter(recording__in=takes, name__in=MEASURED_FLAGS).delete()
    Flag.objects.bulk_create(flags)
    credit.settle(takes)

    statuses = dict(Recording.objects.filter(pk__in=found).values_list("pk", "status"))
    moves = [(take.status, statuses[take.pk]) for take in takes]
    effect.reflagged += len(takes)
    effect.held += moves.count((Status.ACCEPTED, Status.HELD))
    effect.released += moves.count((Status.HELD, Status.ACCEPTED))
    for after in people.all():
        effect.credited_ms += after.credited_ms - before[after.pk].credited_ms
        effect.newly_qualified += bool(after.qualified_at and not before[after.pk].qualified_at)
