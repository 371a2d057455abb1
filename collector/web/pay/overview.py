from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.payouts import listing, summary
from collector.payouts.amounts import as_decimal
from collector.payouts.books import Books
from collector.payouts.ledger import entries_of
from collector.payouts.waiting import Waiting
from collector.web.guards import needs
from collector.web.pay.paging import page_of


@needs(Role.Kind.COORDINATOR)
@require_safe
def overview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    books = Books(campaign)
    waiting = Waiting(books)
    page = page_of(request, campaign.batches.order_by("-number"), 15)
    context = {
        "campaign": campaign,
        "money": summary.totals(books),
        "unpaid": not any(it.for_anyone for it in books.rates.values()),
        "ready": len(waiting.ready),
        "ready_sum": as_decimal(sum(waiting.ready.values())),
        "waiting": waiting.counts(),
        "page": page,
        "batches": listing.batch_rows(list(page)),
    }
    return render(request, "pay/overview.html", context)


@needs(Role.Kind.COORDINATOR)
@require_safe
def volunteers(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, campaign.teams.order_by("name", "pk"))
    rows = listing.volunteer_rows(campaign, list(page))
    return render(
        request, "pay/volunteers.html", {"campaign": campaign, "page": page, "rows": rows}
    )


@needs(Role.Kind.COORDINATOR)
@require_safe
def ledger(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, entries_of(campaign))
    return render(request, "pay/ledger.html", {"campaign": campaign, "page": page})
