from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collector.campaigns.addresses import absolute
from collector.campaigns.models import Campaign, Role
from collector.payouts import allowing, listing, payees, reasons
from collector.payouts.books import Books
from collector.payouts.waiting import Waiting
from collector.web.guards import needs, reporting, visitor
from collector.web.pay.paging import page_of


class PayeeForm(forms.Form):
    speaker = forms.UUIDField(required=False)
    team = forms.IntegerField(required=False)


@needs(Role.Kind.COORDINATOR)
def waiting(request: HttpRequest, campaign: Campaign, reason: str) -> HttpResponse:
    if reason not in reasons.REASONS:
        raise Http404
    if "everyone" in request.POST and reason == reasons.DEEP.name:
        with reporting(request, "Allowed."):
            allowing.stop_waiting_for_deep_checks(campaign, visitor(request))
        return redirect("pay", campaign.slug)
    if request.method == "POST":
        form = PayeeForm(request.POST)
        payee = payees.find(campaign, **form.cleaned_data) if form.is_valid() else None
        if payee is None:
            raise Http404
        with reporting(request, "Allowed."):
            allowing.allow(payee, reason, visitor(request))
        return redirect(request.get_full_path())
    books, why = Books(campaign), reasons.REASONS[reason]
    page = page_of(request, listing.in_order(Waiting(books).because(why)))
    context = {
        "campaign": campaign,
        "reason": why,
        "needs_link": why in (reasons.MISSING, reasons.FAILED),
        "site": absolute(request, "/").rstrip("/"),
        "page": page,
        "rows": listing.waiting_rows(books, why, list(page)),
    }
    return render(request, "pay/waiting.html", context)
