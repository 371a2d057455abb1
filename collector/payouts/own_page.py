"""Serves the page that a pay link opens: a payee's statement, and the form for their details."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.guests import phone_guest
from collector.campaigns.models import Speaker
from collector.core.language import interface_for
from collector.payouts import details, erasures, payees, sign_ins, statements
from collector.payouts.forms import DetailsForm
from collector.payouts.payees import Payee


@never_cache
def own_page(request: HttpRequest, token: str) -> HttpResponse:
    """Show a payee their statement and take their details. The signed link is the only sign-in."""
    here = request.path
    if language := interface_for(request.GET.get("language", "")):
        translation.activate(language)
        here += f"?language={language}"
    payee = payees.payee_for_token(token)
    on_phone = (request.user, phone_guest(request))
    owner = payee is not None and any(payees.is_held_by(payee, user) for user in on_phone)
    if payee is None or (sign_ins.needs_owner(request) and not owner):
        return _dead_link_page(request, _("Ask the organiser for a new one."), 404)
    if isinstance(payee, Speaker) and payee.merged_into_id:
        return _dead_link_page(request, str(details.merged_refusal()), 403)
    response = _answer(request, payee, here)
    sign_ins.note_visit(request, response, int(payees.LINK_LIFETIME.total_seconds()), owner)
    return response


def _answer(request: HttpRequest, payee: Payee, here: str) -> HttpResponse:
    if isinstance(payee, Speaker) and request.POST.get("action") == "give-up":
        erasures.give_up_pay(payee)
        return redirect(here)
    given = request.POST if request.method == "POST" else None
    form = DetailsForm(request, payee, own=True, data=given)
    if saved := form.save(user=None):
        if saved.proposed:
            return redirect(f"{here}#details")
        messages.success(request, _("Your details are saved."))
        return redirect(here)
    statement = statements.statement_of(payee)
    context = {"campaign": payee.campaign, "statement": statement, "form": form}
    return render(request, "payouts/own.html", context)


def _dead_link_page(request: HttpRequest, text: str, status: int) -> HttpResponse:
    context = {"heading": _("This link no longer works"), "text": text}
    return render(request, "message.html", context, status=status)
