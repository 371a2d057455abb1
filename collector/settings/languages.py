"""Lists the languages of the speaker's pages: English, and each one that has a catalogue."""

import os
from pathlib import Path

from django.conf import global_settings
from django.utils.translation import to_language

LANGUAGE_CODE = "en"
LOCALE_PATHS = [Path(__file__).resolve().parent.parent / "locale"]
OWN_LOCALE_DIR = os.environ.get("BATAO_LOCALE_DIR", "")
if OWN_LOCALE_DIR:
    LOCALE_PATHS.insert(0, Path(OWN_LOCALE_DIR))

_found = {
    to_language(path.parent.name) for top in LOCALE_PATHS for path in top.glob("*/LC_MESSAGES")
}
LANGUAGES = [(code, code) for code in ["en", *sorted(_found - {"en"})]]
LANGUAGES_BIDI = [*global_settings.LANGUAGES_BIDI, "ks", "ps", "sd"]
