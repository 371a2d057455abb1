"""Describes a campaign to a contributor, in their language where there is a translation."""

import math
from typing import Any

from django.forms import model_to_dict
from django.utils.translation import gettext as _

from collector.campaigns import capacity, questions
from collector.campaigns.consent import hashes_notice, notices
from collector.campaigns.default_texts import translated
from collector.campaigns.models import Campaign
from collector.payouts.money import pay_sentence

# An allowance for looking, pausing and listening back, and for the form at the start.
MINUTES_PER_VOICED_MINUTE = 2.5
MINUTES_TO_JOIN = 2


def describe(campaign: Campaign) -> dict[str, Any]:
    consent, terms = campaign.current_consent(), campaign.current_terms()
    language = _(campaign.language_name)
    return {
        "slug": campaign.slug,
        "name": translated(campaign.name),
        "language": campaign.language,
        "language_name": language,
        "state": campaign.state,
        "has_room": campaign.is_open and not capacity.budget_is_exhausted(campaign),
        "invite_only": campaign.invite_only,
        "eligibility_question": translated(campaign.eligibility_question)
        or _("Can you speak %s comfortably?") % language,
        "minutes": math.ceil(terms.required_s / 60 * MINUTES_PER_VOICED_MINUTE + MINUTES_TO_JOIN),
        "pay": pay_sentence(terms, campaign.currency),
        "instructions": [
            translated(line) for line in campaign.instructions.splitlines() if line.strip()
        ],
        "instructions_audio": _path(campaign.spoken),
        "questions": questions.translated(campaign),
        "consent": model_to_dict(consent, exclude=["id", "campaign", "spoken"])
        | {
            "text": translated(consent.text),
            "notices": notices(consent),
            "audio": _path(consent.spoken),
            "hashes_notice": hashes_notice(consent),
        },
        "minimum_age": campaign.minimum_age,
        "required_s": terms.required_s,
        "max_duration_s": campaign.rules.max_duration_s,
        "max_bytes": campaign.rules.max_bytes,
    }


def _path(name: str) -> str | None:
    return f"/{name}" if name else None
