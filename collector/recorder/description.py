"""Describes a campaign to a contributor, in their language where there is a translation."""

import math
from typing import Any

from django.forms import model_to_dict
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from collector.campaigns import capacity, mix, questions
from collector.campaigns.consent import current_versions, hashes_notice, notices, text_and_audio
from collector.campaigns.default_texts import translated
from collector.campaigns.language_names import own_name
from collector.campaigns.models import Campaign, Language
from collector.core.language import interface_for
from collector.payouts.money import pay_sentence
from stimuli.models import Stimulus

# An allowance for looking, pausing and listening back, and for the form at the start.
MINUTES_PER_VOICED_MINUTE = 2.5
MINUTES_TO_JOIN = 2


def describe(campaign: Campaign, language: Language) -> dict[str, Any]:
    """Return the campaign as someone who speaks `language` in it is shown it."""
    versions, terms = current_versions(campaign, language.code), campaign.current_terms()
    consent = versions[0]
    text, audio = text_and_audio(consent, language.code)
    instructions = language.instructions or campaign.instructions
    question = language.eligibility_question or campaign.eligibility_question
    has_sentences = _has_sentences(campaign, language)
    full = capacity.closed_languages(campaign)
    return {
        "slug": campaign.slug,
        "name": translated(campaign.name),
        "language": language.code,
        "language_name": _shown_name(language),
        "languages": [
            {
                "code": each.code,
                "name": each.name,
                "own_name": own_name(each.code, each.name),
                "interface": interface_for(each.code) or None,
                "is_full": each.code in full,
            }
            for each in campaign.languages.all()
        ],
        "state": campaign.state,
        "has_room": campaign.is_open and capacity.has_room(campaign, full),
        "invite_only": campaign.invite_only,
        "eligibility_question": translated(question)
        or _("Can you speak %s comfortably?") % _shown_name(language),
        "minutes": math.ceil(terms.required_s / 60 * MINUTES_PER_VOICED_MINUTE + MINUTES_TO_JOIN),
        "pay": pay_sentence(terms, campaign.currency, reads=terms.is_paid and has_sentences),
        "has_sentences": has_sentences,
        "instructions": [translated(line) for line in instructions.splitlines() if line.strip()],
        "instructions_audio": _path(
            language.spoken or ("" if language.instructions else campaign.spoken)
        ),
        "questions": questions.translated(campaign, language.code),
        "consent": model_to_dict(consent, exclude=["id", "campaign", "spoken", "unchanged_in"])
        | {
            "since": versions[-1].version,
            "text": translated(text),
            "notices": notices(consent),
            "audio": _path(audio),
            "hashes_notice": hashes_notice(consent),
        },
        "minimum_age": campaign.minimum_age,
        "required_s": terms.required_s,
        "max_duration_s": campaign.rules.max_duration_s,
        "max_bytes": campaign.rules.max_bytes,
    }


def _shown_name(language: Language) -> str:
    """Return a language's name in the active language, or failing that in its own."""
    name = _(language.name)
    if name == language.name and get_language() != "en":
        return own_name(language.code, name)
    return name


def _has_sentences(campaign: Campaign, language: Language) -> bool:
    kind = Stimulus.Kind.SENTENCE
    sentences = campaign.pool.filter(retired=False, kind=kind, language=language.code)
    return kind in mix.offered_kinds(campaign) and sentences.exists()


def _path(name: str) -> str | None:
    return f"/{name}" if name else None
