from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from collector.campaigns.models import Campaign, Role
from collector.payouts import bank_files, batches, ledger, listing, results
from collector.payouts.models import Payment
from collector.refusals import Refusal
from collector.web.guards import needs, reporting, visitor
from collector.web.pay.paging import page_of


@needs(Role.Kind.COORDINATOR)
def next_batch(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        with reporting(request):
            batch = batches.approve(campaign, request.POST.get("digest", ""), visitor(request))
            messages.success(request, "Approved. Now download it for the bank.")
            return redirect("pay-batch", campaign.slug, batch.number)
        return redirect("pay-next", campaign.slug)
    proposal = batches.next_batch(campaign)
    page = page_of(request, list(proposal.amounts))
    rows = listing.rows(list(page), proposal.amounts)
    context = {"campaign": campaign, "proposal": proposal, "page": page, "rows": rows}
    return render(request, "pay/next.html", context)


@needs(Role.Kind.COORDINATOR)
def batch_page(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    batch = get_object_or_404(campaign.batches.select_related("approved_by"), number=number)
    context = {
        "campaign": campaign,
        "batch": batch,
        "sums": listing.batch_rows([batch])[0],
        "was_sent": batch.payments.filter(state=Payment.State.SENT).exists(),
        "page": page_of(request, ledger.payments_of(batch)),
    }
    return render(request, "pay/batch.html", context)


@needs(Role.Kind.COORDINATOR)
@require_POST
def download(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    batch = get_object_or_404(campaign.batches, number=number)
    with reporting(request):
        file = bank_files.download(batch, request.POST.get("format", "xlsx"), visitor(request))
        return HttpResponse(file.content, headers=file.headers)
    return redirect("pay-batch", campaign.slug, number)


@needs(Role.Kind.COORDINATOR)
@require_POST
def mark_paid(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    count = ledger.mark_paid(get_object_or_404(campaign.batches, number=number), visitor(request))
    messages.success(request, f"Payments marked paid: {count}.")
    return redirect("pay-batch", campaign.slug, number)


@needs(Role.Kind.COORDINATOR)
@require_POST
def result(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    batch = get_object_or_404(campaign.batches, number=number)
    with reporting(request):
        file = request.FILES.get("file")
        if file is None:
            raise Refusal("invalid", "Choose the file that the bank gave you.")
        applied = results.apply_result(batch, file.name or "", file, visitor(request))
        messages.success(
            request,
            f"Paid: {applied.paid}. Failed: {applied.failed}. "
            f"Known already: {applied.already_known}. Still in flight: {applied.in_flight}.",
        )
    return redirect("pay-batch", campaign.slug, number)


@needs(Role.Kind.COORDINATOR)
@require_POST
def mark_one(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    payment = get_object_or_404(Payment, campaign=campaign, pk=pk)
    outcome, correcting = request.POST.get("outcome", ""), "correcting" in request.POST
    with reporting(request, f"{payment.reference} is marked {outcome}."):
        ledger.mark(payment, outcome, visitor(request), correcting=correcting)
    batch_path = reverse("pay-batch", args=[campaign.slug, payment.batch.number])
    return redirect(f"{batch_path}?{request.GET.urlencode()}".rstrip("?"))
