"""A coordinator's change of rules: previewed in the background, then applied there."""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from accounts.models import User
from collector.campaigns.models import Campaign, RuleChange
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.refusals import Conflict
from collector.workflows import rule_changes

State = RuleChange.State


@transaction.atomic
def propose(campaign: Campaign, changes: dict[str, Any], user: User) -> RuleChange:
    change = campaign.rule_changes.create(user=user, changes=changes, before=campaign.rule_values)
    queue.enqueue("rule_change", change.pk, lane="slow")
    return change


@transaction.atomic
def confirm(change: RuleChange, user: User) -> None:
    campaign = change.campaign
    campaign.lock()
    campaign.refresh_from_db()
    others = campaign.rule_changes.filter(state=State.APPLYING).exclude(pk=change.pk)
    if campaign.rule_values != change.before or others.exists():
        raise Conflict("stale", "The rules have changed since this was shown. Please start again.")
    previewed = RuleChange.objects.filter(pk=change.pk, state=State.PREVIEWED)
    if previewed.update(state=State.APPLYING, user=user):
        queue.enqueue("rule_change", change.pk, version=2, lane="slow")


def work_on(lease: Lease) -> None:
    change = RuleChange.objects.get(pk=lease.job.subject)
    if change.state == State.APPLYING:
        effect = rule_changes.apply(change.campaign, change.changes, change.user, lease.extend)
        change.state = State.APPLIED
    else:
        effect = rule_changes.preview(change.campaign, change.changes, lease.extend)
        change.state = State.PREVIEWED
    change.effect = asdict(effect)
    with transaction.atomic():
        lease.finish()
        change.save(update_fields=["state", "effect"])
