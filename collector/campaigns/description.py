"""A campaign as a contributor sees it, in their language where there is a translation."""

import math
from typing import Any

from django.forms import model_to_dict
from django.utils.translation import gettext as _

from collector.campaigns import capacity, questions
from collector.campaigns.models import Campaign, Terms
from collector.campaigns.money import shown

# An allowance for looking, pausing and listening back, and for the form at the start.
MINUTES_PER_VOICED_MINUTE = 2.5
MINUTES_TO_JOIN = 2


def describe(campaign: Campaign) -> dict[str, Any]:
    consent, terms = campaign.current_consent(), campaign.current_terms()
    language = _(campaign.language_name)
    return {
        "slug": campaign.slug,
        "name": campaign.name,
        "language": campaign.language,
        "language_name": language,
        "state": campaign.state,
        "has_room": campaign.is_open and not capacity.budget_is_spoken_for(campaign),
        "invite_only": campaign.invite_only,
        "eligibility_question": campaign.eligibility_question
        or _("Can you speak %s comfortably?") % language,
        "minutes": math.ceil(terms.required_s / 60 * MINUTES_PER_VOICED_MINUTE + MINUTES_TO_JOIN),
        "pay": pay_sentence(terms, campaign.currency),
        "instructions": [_(line) for line in campaign.instructions.splitlines() if line.strip()],
        "instructions_audio": _path(campaign.spoken),
        "questions": questions.translated(campaign),
        "consent": model_to_dict(consent, exclude=["id", "campaign", "spoken"])
        | {"text": _(consent.text), "audio": _path(consent.spoken)},
        "minimum_age": campaign.minimum_age,
        "required_s": terms.required_s,
        "max_duration_s": campaign.rules.max_duration_s,
        "max_bytes": campaign.rules.max_bytes,
    }


def pay_sentence(terms: Terms, currency: str) -> str:
    parts = []
    if terms.qualifying_pay:
        parts.append(_("You get %s for finishing.") % shown(terms.qualifying_pay, currency))
    if terms.extra_minute_pay and terms.extra_pay_cap:
        sums = {
            "rate": shown(terms.extra_minute_pay, currency),
            "cap": shown(terms.extra_pay_cap, currency),
        }
        parts.append(_("Each extra minute of speech adds %(rate)s, up to %(cap)s.") % sums)
    if parts and terms.waits_for_team:
        parts.append(_("You are paid once your whole team has finished."))
    return " ".join(parts) or _("This is unpaid.")


def after_qualifying(terms: Terms, currency: str) -> str:
    if not terms.is_paid:
        return _("There is nothing more to do. Extra recordings are welcome.")
    checked = _("The organiser checks the recordings, and then pays.")
    return f"{pay_sentence(terms, currency)} {checked}"


def _path(name: str) -> str | None:
    return f"/{name}" if name else None
