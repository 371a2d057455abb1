"""A payee's statement as the coordinator sees it, with what can be done about it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from collector.campaigns.addresses import absolute
from collector.campaigns.models import Campaign, Role, Speaker
from collector.payouts import closing, links, statements
from collector.payouts.payees import Payee
from collector.web.guards import needs, reporting, visitor
from collector.web.pay.details_form import DetailsForm


class SettlementForm(forms.Form):
    amount = forms.DecimalField(label="The least that they get", max_digits=14, decimal_places=2)


@needs(Role.Kind.COORDINATOR)
def of_speaker(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    speaker = get_object_or_404(campaign.speakers, pk=pk)
    if speaker.merged_into_id:
        return redirect("pay-statement", campaign.slug, speaker.merged_into_id)
    return _statement(request, campaign, speaker)


@needs(Role.Kind.COORDINATOR)
def of_team(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    return _statement(request, campaign, get_object_or_404(campaign.teams, pk=pk))


def _statement(request: HttpRequest, campaign: Campaign, payee: Payee) -> HttpResponse:
    action, user = request.POST.get("action"), visitor(request)
    form = DetailsForm(request, payee, data=request.POST if action == "details" else None)
    settlement = SettlementForm(request.POST if action == "settle" else None)
    if action == "revoke":
        links.revoke(payee, user)
        messages.success(request, "Earlier links no longer work. The one below is new.")
    elif isinstance(payee, Speaker) and settlement.is_valid():
        with reporting(request, "Settled."):
            closing.settle_one(payee, settlement.cleaned_data["amount"], user)
    elif form.save(user):
        messages.success(request, "The details are saved.")
    else:
        can_settle = isinstance(payee, Speaker) and campaign.state == Campaign.State.CLOSED
        context = {
            "campaign": campaign,
            "statement": statements.statement_of(payee),
            "link": absolute(request, links.pay_path(payee)),
            "form": form,
            "settlement": settlement if can_settle else None,
        }
        return render(request, "pay/statement.html", context)
    return redirect(request.path)
