"""Chooses the language of each request, and keeps English out of errors in the others."""

from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied

from collector.core.refusals import Outage


class ChooseLanguage(LocaleMiddleware):
    """Django's choice, except that an API request which names one language is answered in it.

    Django puts the cookie first. Another tab can have changed that, and a consent would then be
    recorded in words that its page did not show.
    """

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        asked = request.headers.get("Accept-Language", "")
        if request.path_info.startswith("/api/") and asked in dict(settings.LANGUAGES):
            translation.activate(asked)
            request.LANGUAGE_CODE = asked


def interface_for(language: str) -> str:
    """Return the code of the pages' translation into a spoken language, or else nothing."""
    offered = dict(settings.LANGUAGES)
    return next(
        (code for code in (language.lower(), language.split("-")[0]) if code in offered), ""
    )


def without_english(error: Exception) -> Exception:
    """Leave out a cause that the system or DRF words only in English, unless that is wanted."""
    if translation.get_language() == "en":
        return error
    if isinstance(error, Outage):
        return Outage(error.code, _("The server cannot do this right now. Try again soon."))
    if isinstance(error, PermissionDenied) and str(error).startswith("CSRF Failed"):
        advice = _("Go back, reload the page and try again. Cookies must be allowed.")
        return PermissionDenied(advice)
    return error
