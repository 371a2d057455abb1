"""A campaign as a contributor sees it, in their language where there is a translation."""

from typing import Any

from django.forms import model_to_dict
from django.utils.translation import gettext as _

from collector.campaigns import questions
from collector.campaigns.models import Campaign


def describe(campaign: Campaign) -> dict[str, Any]:
    consent = campaign.current_consent()
    return {
        "slug": campaign.slug,
        "name": campaign.name,
        "language": campaign.language,
        "state": campaign.state,
        "instructions": [_(line) for line in campaign.instructions.splitlines() if line.strip()],
        "questions": questions.translated(campaign),
        "consent": model_to_dict(consent, exclude=["id", "campaign"]) | {"text": _(consent.text)},
        "minimum_age": campaign.minimum_age,
        "required_s": campaign.current_terms().required_s,
        "max_duration_s": campaign.rules.max_duration_s,
        "max_bytes": campaign.rules.max_bytes,
    }
