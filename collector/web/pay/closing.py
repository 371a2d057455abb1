from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collector.campaigns.models import Campaign, Role
from collector.payouts import closing, doubts
from collector.payouts.amounts import as_decimal
from collector.payouts.books import Books
from collector.recordings.models import Recording
from collector.web.guards import needs, reporting, visitor
from collector.web.pay.paging import page_of


class SettlingForm(forms.Form):
    least_s = forms.IntegerField(label="Least credited seconds", min_value=0, initial=0)
    each = forms.DecimalField(
        label="Sum for each",
        help_text="Leave it empty to settle pro rata.",
        required=False,
        min_value=0,
        max_digits=14,
        decimal_places=2,
    )


@needs(Role.Kind.COORDINATOR)
def closing_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    action = request.POST.get("action")
    form = SettlingForm(request.POST if action == "short" else None)
    if action != "teams" and not form.is_valid():
        return render(request, "pay/closing.html", _standing(request, campaign) | {"form": form})
    with reporting(request):
        if action == "teams":
            outcome = closing.settle_short_teams(campaign, visitor(request))
        else:
            outcome = closing.settle_short(campaign, visitor(request), **form.cleaned_data)
        more = f" Settle again for the other {outcome.left_over:,}." if outcome.left_over else ""
        messages.success(request, f"Speakers settled with: {outcome.settled:,}.{more}")
    return redirect("pay-closing", campaign.slug)


def _standing(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    books = Books(campaign)
    short = closing.fell_short(books)
    offers, page = closing.offers(books, short), page_of(request, short)
    return {
        "campaign": campaign,
        "is_closed": campaign.state == Campaign.State.CLOSED,
        "held": campaign.recordings.filter(status=Recording.Status.HELD).count(),
        "unsettled": len(offers),
        "pro_rata": as_decimal(sum(offers.values())),
        "in_short_teams": len(doubts.in_short_teams(books)),
        "page": page,
        "rows": closing.short_rows(books, list(page)),
    }
