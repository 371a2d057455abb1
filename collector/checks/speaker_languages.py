"""Corrects the language of a speaker who chose the wrong one, and checks their takes again."""

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log, languages
from collector.campaigns.models import Speaker
from collector.checks import scheduling


@transaction.atomic
def correct(speaker: Speaker, named: str, user: User) -> None:
    """Give a speaker and their takes another language. A sentence keeps the one that it is in."""
    campaign = speaker.campaign
    campaign.lock()
    speaker.refresh_from_db()
    language = languages.find(campaign, named)
    if language.code == speaker.language:
        return
    takes = list(speaker.recordings.filter(is_read=False, language=speaker.language))
    speaker.recordings.filter(pk__in=[it.pk for it in takes]).update(language=language.code)
    scheduling.request_deep_checks([it for it in takes if it.duration_ms is not None])
    summary = f"Corrected the language of {speaker}: {speaker.language} → {language.code}"
    speaker.language, speaker.ran_out_at = language.code, None
    speaker.save(update_fields=["language", "ran_out_at"])
    audit_log.record(campaign, user, audit_log.Kind.PEOPLE, summary, speaker)
