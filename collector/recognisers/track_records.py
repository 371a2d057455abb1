"""Stops a recogniser whose drafts in a campaign's language are nearly all thrown away."""

from django.db.models import QuerySet

from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.recognisers.models import TrackRecord
from collector.recordings.models import Recording

REMEMBERED, ENOUGH, FAILING_SHARE = 50, 12, 0.8
EACH_PERSON = 5  # So that a few people cannot switch off the checks on everyone's words.


def note(recording: Recording, recogniser: str, fault: str) -> None:
    """Remember how one draft of speech turned out. Hold the campaign's lock."""
    campaign = recording.campaign
    record, _created = campaign.track_records.get_or_create(
        recogniser=recogniser, language=campaign.language
    )
    if record.is_stopped:
        return
    is_take = recording.speaker and not recording.source_id
    who = recording.speaker.person_id if recording.speaker and is_take else -recording.pk
    theirs = [entry for entry in record.latest if entry[0] == who]
    if len(theirs) >= EACH_PERSON:
        record.latest.remove(theirs[0])
    record.latest = [*record.latest, [who, fault]][-REMEMBERED:]
    tried = len(record.latest)
    record.is_stopped = is_failing(record.failures, tried)
    record.save()
    if record.is_stopped:
        summary = f"Stopped drafting with {recogniser}: {record.failures} of {tried} drafts failed"
        audit_log.record(campaign, None, audit_log.Kind.RULES, summary)


def is_failing(failures: int, tried: int) -> bool:
    return tried >= ENOUGH and failures >= FAILING_SHARE * tried


def stopped(campaign: Campaign, recogniser: str) -> QuerySet[TrackRecord]:
    """Select the recogniser's record in the campaign's language, if it is stopped."""
    return campaign.track_records.filter(
        recogniser=recogniser, language=campaign.language, is_stopped=True
    )


def forget(campaign: Campaign) -> None:
    """Give every recogniser another try."""
    campaign.track_records.all().delete()
