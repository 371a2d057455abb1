"""Gives a campaign's settings as the document that would apply them."""

from typing import Any

from collector.campaign_files import keys
from collector.campaigns import configuration, quota_settings, rate_settings, rule_table
from collector.campaigns.models import Campaign
from collector.campaigns.pool import STARTER


def settings_of(campaign: Campaign) -> dict[str, Any]:
    """Return every setting but those that name files: audio, and stimuli other than the starter."""
    consent, texts = campaign.current_consent(), configuration.consent_texts(campaign)
    languages = list(campaign.languages.all())
    has_starter = campaign.pool.filter(stimulus__pool__name=STARTER).exists()
    rates, rules = rate_settings.current_rates(campaign), rule_table.current(campaign)
    return {
        "slug": campaign.slug,
        "name": campaign.name,
        "languages": [each.code for each in languages],
        "state": campaign.state,
        "stimuli": [STARTER] if has_starter else [],
        **{key: getattr(campaign, key) for key in keys.BASICS},
        "quotas": quota_settings.quota_rows(campaign),
        "consent": {
            key: getattr(consent, name)
            for key, name in keys.CONSENT_FIELDS.items()
            if key != "contact" or consent.contact  # An empty one is refused.
        },
        "language": {
            each.code: {key: getattr(each, key) for key in (*keys.LANGUAGE_FIELDS, "recogniser")}
            | {"consent": texts.get(each.code, "")}
            for each in languages
        },
        "pay": rates,
        "mix": campaign.mix,
        "rules": {name: value for name, value in rules.items() if value is not None},
        "review": {key: getattr(campaign, key) for key in keys.REVIEW},
        "checks": {
            "off": campaign.checks_off,
            "recogniser": campaign.recogniser,
            "voice_model": campaign.voice_model,
        },
        "questions": campaign.questions,
    }
