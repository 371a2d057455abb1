"""Holds the texts that Batao writes into a new campaign, and translates them for a speaker.

They are stored in English and recognised by their words, so a campaign of any age gets their
translations. A text that a coordinator wrote or changed is shown as it is.
"""

import gettext
import re
from functools import cache

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext_noop as _

from collector.campaigns import india

# Campaigns have stored these words. To reword one, add the new text and keep the old one here.
INSTRUCTIONS = [
    _("Find a quiet place and hold the phone near your mouth."),
    _("Say what you see, in your own words: who is there, what they do, what may happen next."),
    _("About 20 seconds for each picture is good. Pauses and mistakes are fine."),
    _("Do not say names, phone numbers or addresses."),
    _("Skip anything that you would rather not talk about."),
]
CONSENT = _(
    "%(lab)s is collecting speech for research and for building speech technology.\n\n"
    "You will describe pictures aloud. We keep your recordings, your name, your year and month of "
    "birth, and your answers to a few questions. The project's team can listen to your recordings. "
    "The volunteer who invited you sees your name and your progress, but cannot hear you.\n\n"
    "Your name and date of birth are never published. Someone who knows you might recognise your "
    "voice.\n\n"
    "Taking part is your choice. You can stop at any time, and delete your recordings."
)
LAB_PLACEHOLDER = "[Name of the lab]"
CONSENT_DRAFT = CONSENT % {"lab": LAB_PLACEHOLDER}
DEMO_NAME = _("Batao demo")
DEMO_LICENCE = _("Demonstration use only")
DEMO_CONSENT = _(
    "This is a demonstration. Your recordings and answers are stored on the computer that runs "
    "it, where its coordinator can hear and read them. Nobody is paid. "
    "You can stop at any time."
)

_DEFAULTS = {
    DEMO_NAME,
    DEMO_LICENCE,
    DEMO_CONSENT,
    *INSTRUCTIONS,
    *(each["label"] for question in india.questions() for each in [question, *question["choices"]]),
}
# A browser's form stores other line ends than these, so any white space will do.
_DEFAULT_CONSENT = re.compile(
    r"(?P<lab>[^\r\n]+?)\s+" + r"\s+".join(map(re.escape, CONSENT.split()[1:]))
)


def translated(text: str) -> str:
    """Return a campaign's text in the active language, if Batao wrote it or the lab translated it.

    Batao's catalogues are asked about nothing else: a choice named "Play" is not the button.
    """
    if text in _DEFAULTS:
        return translation.gettext(text)
    own = _own_catalogue(settings.OWN_LOCALE_DIR, translation.get_language())
    if text and (wording := own.gettext(text)) != text:
        return wording
    default = _DEFAULT_CONSENT.fullmatch(text.strip())
    if default and (wording := translation.gettext(CONSENT)) != CONSENT:
        return wording % default.groupdict()
    return text


@cache
def _own_catalogue(folder: str, language: str) -> gettext.NullTranslations:
    if not folder:
        return gettext.NullTranslations()
    return gettext.translation("django", folder, [translation.to_locale(language)], fallback=True)
