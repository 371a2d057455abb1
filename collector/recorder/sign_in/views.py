"""Serves the pages for signing in, resetting a password and adopting a guest's speakers.

The sign-in page has a safe way back to the recorder. An installation that cannot send mail says
whom to ask instead.
"""

import re
from typing import Any
from uuid import UUID

from allauth.account import views
from allauth.account.utils import get_next_redirect_url
from allauth.account.views import password_reset
from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.guests import phone_guest
from collector.core.views import account_required, visitor
from collector.recorder.sign_in import adoption
from collector.recorder.sign_in.adapter import no_mail_response
from collector.recorder.sign_in.adoption import Answer, Offer, Whose

IN_APP = re.compile(r"FBAN|FBAV|FB_IAB|Instagram|Snapchat|Line/|MicroMessenger|; wv\)")


def is_in_app(request: HttpRequest) -> bool:
    """Tell whether a request comes from the browser inside another app."""
    return bool(IN_APP.search(request.headers.get("User-Agent", "")))


class LoginView(views.LoginView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        # Google refuses to sign anyone in inside another app's browser.
        address = self.request.build_absolute_uri() if is_in_app(self.request) else ""
        return super().get_context_data(way_back=self.way_back(), elsewhere=address, **context)

    def way_back(self) -> str:
        # A staff page would only send a guest here again.
        came_from = self.get_next_url() or ""
        return came_from if came_from.startswith("/c/") else "/"


class WhoseForm(forms.Form):
    """A form that asks, for each of a guest's speakers, who they are."""

    def __init__(self, offers: list[Offer], data: Any) -> None:
        super().__init__(data)
        for offer in offers:
            self.fields[str(offer.speaker.uuid)] = forms.ChoiceField(
                choices=_choices(offer),
                widget=forms.RadioSelect,
                error_messages=dict.fromkeys(["required", "invalid_choice"], _("Choose one.")),
            )
        self.questions = [(offer, self[str(offer.speaker.uuid)]) for offer in offers]

    def answers(self) -> list[Answer]:
        given = {speaker: value.partition(":") for speaker, value in self.cleaned_data.items()}
        return [
            Answer(UUID(speaker), whose, UUID(into) if into else None)
            for speaker, (whose, _colon, into) in given.items()
        ]


def reset_password(request: HttpRequest) -> HttpResponse:
    return password_reset(request) if settings.SENDS_MAIL else no_mail_response(request)


@never_cache
@account_required
def adopt(request: HttpRequest) -> HttpResponse:
    """Ask a guest who has signed in whose each of this browser's speakers is, and move them."""
    guest, account = phone_guest(request), visitor(request)
    if guest and (offers := adoption.offers(guest, account)):
        form = WhoseForm(offers, request.POST if request.method == "POST" else None)
        if not form.is_valid():
            return render(request, "sign_in/adopt.html", {"form": form})
        adoption.adopt(guest, account, form.answers())
    return HttpResponseRedirect(get_next_redirect_url(request) or "/")


def _choices(offer: Offer) -> list[tuple[str, str]]:
    add_to = _("This is me. Add these recordings to %(name)s.")
    me = [(f"{Whose.ME}:{one.uuid}", add_to % {"name": one.name}) for one in offer.candidates]
    return [
        *(me or [(Whose.ME, _("This is me."))]),
        (Whose.NOT_MINE, _("Someone else. They stay on this phone, but not in my account.")),
    ]
