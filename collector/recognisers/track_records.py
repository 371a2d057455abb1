"""Stops a recogniser whose drafts in one of a campaign's languages are nearly all thrown away."""

from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Language
from collector.recognisers import catalogue
from collector.recognisers.models import TrackRecord
from collector.recordings.models import Recording

REMEMBERED, ENOUGH, FAILING_SHARE = 50, 12, 0.8
EACH_PERSON = 5  # So that a few people cannot switch off the checks on everyone's words.


def note(recording: Recording, recogniser: str, fault: str) -> None:
    """Remember how one draft of speech turned out. Hold the drafts' lock."""
    campaign = recording.campaign
    record, _created = campaign.track_records.get_or_create(
        recogniser=recogniser, language=recording.language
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
        what = f"{record.language_name} with {recogniser}"
        summary = f"Stopped drafting {what}: {record.failures} of {tried} drafts failed"
        audit_log.record(campaign, None, audit_log.Kind.RULES, summary)


def is_failing(failures: int, tried: int) -> bool:
    return tried >= ENOUGH and failures >= FAILING_SHARE * tried


def is_stopped(recording: Recording, recogniser: str) -> bool:
    """Tell whether the recogniser has been stopped in the recording's language."""
    records = recording.campaign.track_records.filter(recogniser=recogniser, is_stopped=True)
    return records.filter(language=recording.language).exists()


def failing(campaign: Campaign) -> list[TrackRecord]:
    """Return the record of each language whose own recogniser has been stopped."""
    stopped = list(campaign.track_records.filter(is_stopped=True).order_by("pk"))
    in_use = catalogue.in_use(campaign) if stopped else {}
    return [record for record in stopped if in_use.get(record.language) == record.recogniser]


def forget(campaign: Campaign, language: Language | None = None) -> None:
    """Give every recogniser another try, in all languages or in one."""
    records = campaign.track_records.all()
    (records.filter(language=language.code) if language else records).delete()
