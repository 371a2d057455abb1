from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_noop as _

from collector.campaigns import india
from collector.campaigns.models import Campaign
from qc.rules import Rules

INSTRUCTIONS = [
    _("Find a quiet place and hold the phone near your mouth."),
    _("Say what you see, in your own words: who is there, what they do, what may happen next."),
    _("About 20 seconds for each picture is good. Pauses and mistakes are fine."),
    _("Do not say names, phone numbers or addresses."),
    _("Skip anything that you would rather not talk about."),
]


CONSENT_DRAFT = """\
[Name of the lab] is collecting speech for research and for building speech technology.

You will describe pictures aloud. We keep your recordings, your name, your year and month of \
birth, and your answers to a few questions. The project's team can listen to your recordings. \
The volunteer who invited you sees your name and your progress, but cannot hear you.

Your name and date of birth are never published. Someone who knows you might recognise your voice.

Taking part is your choice. You can stop at any time, and delete your recordings."""


@transaction.atomic
def create_campaign(slug: str, name: str, consent: dict[str, Any], **fields: Any) -> Campaign:
    # Rules are copied in, so that a later Batao with other defaults changes no running campaign.
    defaults = {
        "questions": india.questions(),
        "instructions": "\n".join(INSTRUCTIONS),
        "rule_values": asdict(Rules()),
    }
    campaign = Campaign.objects.create(slug=slug, name=name, **(defaults | fields))
    campaign.consent_versions.create(version=1, **consent)
    campaign.terms.create()
    return campaign
