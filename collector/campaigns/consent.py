from django.db.models import QuerySet
from django.utils.translation import gettext as _

from collector.campaigns.models import ConsentVersion, Speaker
from collector.core.prepared import prepared
from collector.core.refusals import Conflict, NotAllowed


def agree(speaker: Speaker, version: int) -> None:
    current = speaker.campaign.current_consent()
    if version != current.version:
        raise Conflict("consent_changed", _("The consent text has changed. Please read it again."))
    speaker.consents.get_or_create(version=current)


@prepared
def _agreed(speaker: int) -> QuerySet[ConsentVersion]:
    return ConsentVersion.objects.filter(consents__speaker=speaker).order_by("-version")


def agreed_version(speaker: Speaker, wanted: int | None = None) -> ConsentVersion:
    """The version that a take falls under: the one it names, else the speaker's latest."""
    version = next((each for each in _agreed(speaker.pk) if wanted in (None, each.version)), None)
    if version is None:
        raise NotAllowed("no_consent", _("This speaker has not agreed to that consent text."))
    return version


def require_current(speaker: Speaker) -> None:
    if agreed_version(speaker) != speaker.campaign.current_consent():
        raise Conflict("consent_needed", _("The consent text has changed. Please read it again."))
