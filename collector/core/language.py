"""Chooses the language of each request, and keeps English out of errors in the others."""

from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation.trans_real import parse_accept_lang_header
from rest_framework.exceptions import PermissionDenied

from collector.core.refusals import Outage
from collector.core.translations import catalogues


class ChooseLanguage(LocaleMiddleware):
    """Goes by the language cookie, then by Accept-Language, among the languages that are offered.

    An API request that names one language is answered in it. Another tab can have changed the
    cookie, and a consent would then be recorded in words that its page did not show.
    """

    def process_request(self, request: HttpRequest) -> None:
        header = request.headers.get("Accept-Language", "")
        named = [header] if request.path_info.startswith("/api/") and header.isalpha() else []
        cookie = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
        asked = [*named, cookie, *(code for code, _ in parse_accept_lang_header(header))]
        request.LANGUAGE_CODE = next(filter(None, map(interface_for, asked)), "en")
        translation.activate(request.LANGUAGE_CODE)


def interface_for(language: str) -> str:
    """Return the code of the pages' translation into a spoken language, or else nothing."""
    codes = language.lower(), language.lower().split("-")[0]
    if codes[1] in ("", "en"):  # Neither needs the database.
        return codes[1]
    offered = catalogues.offered()
    return next((code for code in codes if code in offered), "")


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
