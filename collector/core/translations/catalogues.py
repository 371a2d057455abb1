"""Lists the languages of the speaker's pages, and lays uploaded texts over Batao's catalogues."""

import math
import time
from datetime import datetime

from django.conf import settings
from django.utils.translation import trans_real

from collector.core.translations.models import Translation

FRESH_FOR_S = 5  # How long another process's upload can go unseen.

_uploaded: dict[str, datetime] = {}
_looked_at = -math.inf


class Overlaid(trans_real.DjangoTranslation):
    """A language's catalogues, under the texts that were uploaded for it."""

    def __init__(self, code: str, texts: dict[str, str]) -> None:
        super().__init__(code)
        self.texts = texts

    def gettext(self, message: str) -> str:
        return self.texts.get(message) or super().gettext(message)

    def ngettext(self, singular: str, plural: str, number: int) -> str:
        own = self.texts.get(singular if number == 1 else plural)
        return own or super().ngettext(singular, plural, number)


def offered() -> list[str]:
    """Return the codes of the languages that have a catalogue or an upload, English first."""
    if time.monotonic() - _looked_at >= FRESH_FOR_S:
        reload()
    return list(dict.fromkeys([*dict(settings.LANGUAGES), *_uploaded]))


def uploaded_texts(code: str) -> dict[str, str]:
    return getattr(trans_real.translation(code), "texts", {})


def reload() -> None:
    """Bring this process up to date with the uploads."""
    global _uploaded, _looked_at
    stored = dict(Translation.objects.order_by("code").values_list("code", "uploaded_at"))
    # Django keeps each language's catalogue here, and has no public way to replace one.
    loaded = trans_real._translations  # type: ignore[attr-defined]
    for code in _uploaded.keys() - stored.keys():
        loaded.pop(code, None)
    changed = [code for code, at in stored.items() if _uploaded.get(code) != at]
    for code, texts in Translation.objects.filter(code__in=changed).values_list("code", "texts"):
        loaded[code] = Overlaid(code, texts)
    _uploaded, _looked_at = stored, time.monotonic()
