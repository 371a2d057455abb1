"""Purges what may no longer be kept: personal details, and the hashes of erased takes."""

import calendar
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Consent, ConsentVersion, Speaker
from collector.checks import erased_takes
from collector.jobs import clock
from collector.jobs.leases import Lease
from collector.payouts import details
from collector.privacy import withdrawal


def purge_expired(lease: Lease) -> None:
    """Run the daily job that purges a campaign's expired speakers.

    It also erases payment details that no money needs, and a closed campaign's hashes.
    """
    campaign = Campaign.objects.get(pk=lease.job.subject)
    erased_takes.forget_if_closed(campaign)
    now = clock.confirmed_time(fallback=campaign.created_at)
    for version in ConsentVersion.objects.filter(campaign=campaign):
        for speaker in list(_expired(version, now)):
            lease.extend()
            _purge(speaker)
    for speaker in list(details.left_with_details().filter(campaign=campaign)):
        lease.extend()
        with transaction.atomic():
            speaker.campaign.lock()
            speaker.refresh_from_db()
            details.forget_details(speaker)
    months = campaign.current_consent().retention_months
    details.forget_staff_details(campaign, months_before(now, months))
    withdrawal.truncate_wal()
    lease.finish()


def forget_erased_takes(lease: Lease) -> None:
    """Run the job that erases the hashes of a campaign that has just closed."""
    erased_takes.forget_if_closed(Campaign.objects.get(pk=lease.job.subject))
    lease.finish()


def months_before(moment: datetime, months: int) -> datetime:
    """Subtract calendar months, at most to year 2. A day past the month's end becomes its last."""
    year, month = divmod(max(moment.year * 12 + moment.month - 1 - months, 24), 12)
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day)


def _expired(version: ConsentVersion, now: datetime) -> QuerySet[Speaker]:
    """Return the speakers whose retention period under this consent text has ended.

    The period is that of the latest text that a speaker agreed to, from the day they did.
    """
    cutoff = months_before(now, version.retention_months)
    agreed = version.consents.filter(given_at__lte=cutoff)
    # Whoever agreed after someone whose period still runs was dated by a clock that had gone back.
    running = version.consents.filter(given_at__gt=cutoff, given_at__lte=timezone.now())
    if first := running.order_by("pk").first():
        agreed = agreed.filter(pk__lt=first.pk)
    newer = Consent.objects.filter(speaker=OuterRef("pk"), version__version__gt=version.version)
    return Speaker.objects.filter(~Exists(newer), pk__in=agreed.values("speaker"), purged_at=None)


@transaction.atomic
def _purge(speaker: Speaker) -> None:
    """Erase a speaker's name, birth month and tie to an account, unless money is still due."""
    speaker.campaign.lock()
    speaker.refresh_from_db()
    if speaker.withdrawn_at or not details.is_settled(speaker):
        return  # They could not be found or paid afterwards. The next run looks again.
    # An account has an address. A guest has none, and so keeps the means to withdraw.
    row = Speaker.objects.filter(pk=speaker.pk)
    users = withdrawal.users_of(row)
    row.filter(user__is_guest=False).update(user=None)
    row.update(name="", birth_month=None, join_key=None, purged_at=timezone.now())
    details.forget_details(speaker)
    withdrawal.remove_users(users, [speaker])
    summary = f"Purged the personal details of {speaker}: their retention period has ended"
    audit_log.record(speaker.campaign, None, audit_log.Kind.PEOPLE, summary, speaker)
