from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collector.campaigns.models import Campaign
from collector.recordings import credit
from collector.recordings.models import Decision, Recording
from collector.refusals import Refusal

# The speaker reads these. Gender, pauses and a soft voice are never reasons.
REASONS = {
    "no_speech": _("No speech could be heard"),
    "duplicate": _("The same audio was sent before"),
    "unclear": _("The words could not be made out"),
    "off_topic": _("It was not about the picture or question"),
    "wrong_language": _("It was in another language"),
    "repeating": _("The same words were repeated"),
    "reading": _("It was read aloud or played from a device"),
    "other_speaker": _("Someone else was speaking"),
    "objectionable": _("It was offensive"),
    "personal": _("It held personal information"),
    "late": _("It was recorded after the campaign stopped"),
}


@transaction.atomic
def decide(
    campaign: Campaign, recordings: Sequence[Recording], user: User, verdict: str, reason: str = ""
) -> None:
    if verdict not in Decision.Verdict.values:
        raise Refusal("invalid", "Choose accept or reject.")
    if verdict != Decision.Verdict.REJECT:
        reason = ""
    elif reason not in REASONS:
        raise Refusal("invalid", "Choose a reason: the speaker will see it.")
    campaign.lock()
    Decision.objects.bulk_create(
        Decision(recording=recording, user=user, verdict=verdict, reason=reason)
        for recording in recordings
    )
    credit.settle(recordings)
