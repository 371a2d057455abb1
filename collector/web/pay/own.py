"""A payee's own page. The link is all that it asks for."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from collector.campaigns.models import Speaker
from collector.payouts import details, links, statements
from collector.web.pay.details_form import DetailsForm


@never_cache
def own_page(request: HttpRequest, token: str) -> HttpResponse:
    if (language := request.GET.get("language")) in dict(settings.LANGUAGES):
        translation.activate(language)
    payee = links.payee_for(token)
    if payee is None:
        return _turn_away(request, _("Ask the organiser for a new one."), 404)
    if isinstance(payee, Speaker) and payee.merged_into_id:
        return _turn_away(request, str(details.merged_away()), 403)
    form = DetailsForm(request, payee, data=request.POST if request.method == "POST" else None)
    if form.save(user=None):
        messages.success(request, _("Your details are saved."))
        kept = f"?language={language}" if language in dict(settings.LANGUAGES) else ""
        return redirect(request.path + kept)
    context = {
        "campaign": payee.campaign,
        "statement": statements.statement_of(payee),
        "form": form,
    }
    return render(request, "pay/own.html", context)


def _turn_away(request: HttpRequest, text: str, status: int) -> HttpResponse:
    context = {"heading": _("This link no longer works"), "text": text}
    return render(request, "message.html", context, status=status)
