"""Serves the coordinator's pay pages, and a volunteer's team page."""

from functools import partial
from typing import Any

import segno
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.codes import grouped
from collector.campaigns import configuration, coverage, roles
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role, Speaker
from collector.campaigns.teams import invite_link
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.views import absolute_url, reporting, visitor
from collector.payouts import (
    bank_files,
    bank_results,
    batches,
    closing,
    detail_changes,
    holds,
    ledger,
    listing,
    payees,
    sending,
    statements,
    work,
)
from collector.payouts.books import Books
from collector.payouts.confirmation import confirm
from collector.payouts.forms import (
    ChangeDecisionForm,
    DetailsForm,
    PayeeForm,
    SettlementForm,
    SettlingForm,
)
from collector.payouts.holds import Waiting
from collector.payouts.models import Payment, StaffMember, Work
from collector.payouts.money import as_decimal, format_amount
from collector.payouts.payees import Payee
from collector.payouts.team_progress import members_of, with_counts
from collector.recordings.models import Recording

SPEAKERS_A_PAGE = 100


@role_required(Role.Kind.COORDINATOR)
@require_safe
def overview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    books = Books(campaign)
    waiting = Waiting(books)
    page = page_of(request, campaign.batches.order_by("-number"), 15)
    context = {
        "campaign": campaign,
        "money": statements.totals(waiting),
        "unpaid": not (
            any(it.pays_anyone for it in books.rates.values())
            or campaign.pays_staff
            or books.earned
        ),
        "ready": len(waiting.ready),
        "ready_sum": as_decimal(sum(waiting.ready.values())),
        "waiting": waiting.totals(),
        "page": page,
        "batches": listing.batch_rows(list(page)),
    }
    return render(request, "payouts/overview.html", context)


@role_required(Role.Kind.COORDINATOR)
@require_safe
def volunteers(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, campaign.teams.order_by("name", "pk"))
    rows = listing.volunteer_rows(campaign, list(page))
    return render(
        request, "payouts/volunteers.html", {"campaign": campaign, "page": page, "rows": rows}
    )


@role_required(Role.Kind.COORDINATOR)
@require_safe
def ledger_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, ledger.entries_of(campaign))
    return render(request, "payouts/ledger.html", {"campaign": campaign, "page": page})


@role_required(Role.Kind.COORDINATOR)
@require_safe
def overpaid(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    amounts = Books(campaign).overpaid
    page = page_of(request, listing.in_order(amounts))
    context = {"campaign": campaign, "page": page, "rows": listing.payee_rows(list(page), amounts)}
    return render(request, "payouts/overpaid.html", context)


@role_required(Role.Kind.COORDINATOR)
def waiting(request: HttpRequest, campaign: Campaign, reason: str) -> HttpResponse:
    """List the payees who wait for one reason. A POST overrules it."""
    if reason not in holds.REASONS:
        raise Http404
    if "everyone" in request.POST and reason == holds.DEEP.name:
        with reporting(request, "Allowed."):
            holds.waive_deep_checks(campaign, visitor(request))
        return redirect("pay", campaign.slug)
    if (decision := ChangeDecisionForm(request.POST)).is_valid():
        done = "Accepted." if decision.cleaned_data["accept"] else "The old details are kept."
        with reporting(request, done):
            detail_changes.decide(campaign, user=visitor(request), **decision.cleaned_data)
        return redirect(request.get_full_path())
    if request.method == "POST":
        form = PayeeForm(request.POST)
        payee = payees.find(campaign, **form.cleaned_data) if form.is_valid() else None
        if payee is None:
            raise Http404
        with reporting(request, "Allowed."):
            holds.allow(payee, reason, visitor(request))
        return redirect(request.get_full_path())
    held, why = Waiting(Books(campaign)), holds.REASONS[reason]
    page = page_of(request, listing.in_order(held.held_for(why)))
    context = {
        "campaign": campaign,
        "reason": why,
        "needs_link": why in (holds.MISSING, holds.FAILED),
        "site": absolute_url(request, "/").rstrip("/"),
        "page": page,
        "rows": listing.waiting_rows(held, why, list(page)),
    }
    return render(request, "payouts/waiting.html", context)


@role_required(Role.Kind.COORDINATOR)
def next_batch(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show the proposed batch. A POST approves it."""
    if request.method == "POST":
        with reporting(request):
            batch = batches.approve(campaign, request.POST.get("digest", ""), visitor(request))
            messages.success(request, "Approved. Now download it for the bank.")
            return redirect("pay-batch", campaign.slug, batch.number)
        return redirect("pay-next", campaign.slug)
    proposal = batches.next_batch(campaign)
    page = page_of(request, list(proposal.amounts))
    rows = listing.payee_rows(list(page), proposal.amounts)
    context = {"campaign": campaign, "proposal": proposal, "page": page, "rows": rows}
    return render(request, "payouts/next.html", context)


@role_required(Role.Kind.COORDINATOR)
def batch_page(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    batch = get_object_or_404(campaign.batches.select_related("approved_by"), number=number)
    outgoing = sending.Outgoing(batch)
    payments = ledger.payments_of(batch)
    context = {
        "campaign": campaign,
        "batch": batch,
        "sums": listing.batch_rows([batch])[0],
        "was_sent": outgoing.is_sent,
        "changes": outgoing.changes(),
        "cancelled": payments.filter(state=Payment.State.CANCELLED),
        "page": page_of(request, payments.exclude(state=Payment.State.CANCELLED)),
    }
    return render(request, "payouts/batch.html", context)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def download(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    """Answer with the bank file. A second one needs a page that showed the warning."""
    batch = get_object_or_404(campaign.batches, number=number)
    with reporting(request):
        kind, again = request.POST.get("format", "xlsx"), "again" in request.POST
        file = bank_files.download(batch, kind, visitor(request), again=again)
        return HttpResponse(file.content, headers=file.headers)
    return redirect("pay-batch", campaign.slug, number)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def cancel_batch(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    batch = get_object_or_404(campaign.batches, number=number)
    with reporting(request, "Cancelled. What is still owed goes into the next batch."):
        ledger.cancel_batch(batch, visitor(request))
    return redirect("pay-batch", campaign.slug, number)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def mark_paid(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    batch = get_object_or_404(campaign.batches, number=number)
    with reporting(request):
        count = ledger.mark_batch_paid(batch, visitor(request))
        messages.success(request, f"Payments marked paid: {count}.")
    return redirect("pay-batch", campaign.slug, number)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def upload_result(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    """Apply the bank's result file to a batch."""
    batch = get_object_or_404(campaign.batches, number=number)
    with reporting(request):
        file = request.FILES.get("file")
        if file is None:
            raise Refusal("invalid", "Choose the file that the bank gave you.")
        applied = bank_results.apply_result(batch, file.name or "", file, visitor(request))
        messages.success(
            request,
            f"Paid: {applied.paid}. Failed: {applied.failed}. "
            f"Known already: {applied.already_known}. Still in flight: {applied.in_flight}.",
        )
    return redirect("pay-batch", campaign.slug, number)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def mark_payment(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    """Mark one payment paid, failed or cancelled, and return to the same page of its batch."""
    payment = get_object_or_404(Payment, campaign=campaign, pk=pk)
    outcome, correcting = request.POST.get("outcome", ""), "correcting" in request.POST
    if outcome == "withheld":  # Its own word, so that a stale Cancel cannot undo a sent payment.
        outcome, correcting = Payment.State.CANCELLED, True
    with reporting(request):
        ledger.mark_payment(payment, outcome, visitor(request), correcting=correcting)
        messages.success(request, f"{payment.reference} is marked {payment.state}.")
    batch_path = reverse("pay-batch", args=[campaign.slug, payment.batch.number])
    return redirect(f"{batch_path}?{request.GET.urlencode()}".rstrip("?"))


@role_required(Role.Kind.COORDINATOR)
def closing_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List those who fell short. A POST closes, or settles with them or with short teams."""
    action = request.POST.get("action")
    if action == "close":
        with reporting(request, "The campaign is closed."):
            configuration.set_state(campaign, visitor(request), Campaign.State.CLOSED)
        return redirect(request.path)
    form = SettlingForm(request.POST if action == "short" else None)
    if action != "teams" and not form.is_valid():
        return render(
            request, "payouts/closing.html", _closing_context(request, campaign) | {"form": form}
        )

    def settle() -> str:
        if action == "teams":
            outcome = closing.settle_short_teams(campaign, visitor(request))
        else:
            outcome = closing.settle_short(campaign, visitor(request), **form.cleaned_data)
        more = f" Settle again for the other {outcome.left_over:,}." if outcome.left_over else ""
        return f"Speakers settled with: {outcome.settled:,}.{more}"

    if action == "teams":
        books = Books(campaign)
        owed = as_decimal(sum(books.owed.get(pk, 0) for pk in holds.in_short_teams(books)))
        note = f"The {format_amount(owed, campaign.currency)} that they are owed stops waiting."
        return confirm(request, campaign, "Pay them in full?", settle, request.path, note)
    return confirm(request, campaign, "Settle with those who fell short?", settle, request.path)


@role_required(Role.Kind.COORDINATOR)
def speaker_statement(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    speaker = get_object_or_404(campaign.speakers, pk=pk)
    if speaker.merged_into_id:
        return redirect("pay-statement", campaign.slug, speaker.merged_into_id)
    return _statement_page(request, campaign, speaker)


@role_required(Role.Kind.COORDINATOR)
def team_statement(request: HttpRequest, campaign: Campaign, pk: int) -> HttpResponse:
    return _statement_page(request, campaign, get_object_or_404(campaign.teams, pk=pk))


@role_required(Role.Kind.COORDINATOR)
def staff_statement(request: HttpRequest, campaign: Campaign, staff_id: int) -> HttpResponse:
    """Show a staff member's statement. A POST can also hold their pay, or allow more."""
    staff = get_object_or_404(campaign.staff, pk=staff_id)
    action, user = request.POST.get("action"), visitor(request)
    if action == "unverifiable":
        allow = partial(work.pay_unverifiable, staff, user)
        return confirm(request, campaign, "Pay for them unchecked?", allow, request.path)
    if action in ("hold", "release"):
        work.set_held(staff, user, held=action == "hold")
        return redirect(request.path)
    return _statement_page(request, campaign, staff)


@role_required(Role.Kind.VOLUNTEER)
def team_page(request: HttpRequest, campaign: Campaign, team_id: int) -> HttpResponse:
    """Show a volunteer their invite link, their speakers' progress and their earnings."""
    user = visitor(request)
    team = get_object_or_404(with_counts(roles.visible_teams(user, campaign)), pk=team_id)
    link = invite_link(request, team)
    context = {
        "campaign": campaign,
        "team": team,
        "link": link,
        "code": grouped(team.code),
        "qr": segno.make_qr(link, error="m").svg_data_uri(light="#fff", omitsize=True),
        "page": page_of(request, members_of(team, link), SPEAKERS_A_PAGE),
        "needs": coverage.needs_of(team, request.LANGUAGE_CODE),
        "earnings": statements.earnings_of(team),
        # That page changes where the money goes, so only its owner is sent there from here.
        "pay_path": payees.pay_path(team, request) if team.volunteer_id == user.pk else "",
        "coordinates": roles.is_coordinator(user, campaign),
    }
    return render(request, "payouts/team.html", context)


def _closing_context(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    books = Books(campaign)
    short = closing.fell_short(books)
    offers, page = closing.offers(books, short), page_of(request, short)
    return {
        "campaign": campaign,
        "is_closed": campaign.state == Campaign.State.CLOSED,
        "held": campaign.recordings.filter(status=Recording.Status.HELD).count(),
        "unverified": sum(
            it.count for it in books.tallies.filter(state=Work.State.SUBMITTED, rate__gt=0)
        ),
        "unsettled": len(offers),
        "pro_rata": as_decimal(sum(offers.values())),
        "in_short_teams": len(holds.in_short_teams(books)),
        "page": page,
        "rows": closing.shortfall_rows(books, list(page)),
    }


def _statement_page(request: HttpRequest, campaign: Campaign, payee: Payee) -> HttpResponse:
    """Show a coordinator a payee's statement. A POST saves details, settles or revokes links."""
    action, user = request.POST.get("action"), visitor(request)
    form = DetailsForm(
        request, payee, own=False, data=request.POST if action == "details" else None
    )
    settlement = SettlementForm(request.POST if action == "settle" else None)
    if action == "revoke":
        payees.revoke_links(payee, user)
        messages.success(request, "Earlier links no longer work. The one below is new.")
    elif isinstance(payee, Speaker) and settlement.is_valid():
        settle = partial(closing.settle_one, payee, settlement.cleaned_data["amount"], user)
        return confirm(request, campaign, f"Settle with {payee}?", settle, request.path)
    elif form.save(user):
        messages.success(request, "The details are saved.")
    else:
        can_settle = isinstance(payee, Speaker) and campaign.state == Campaign.State.CLOSED
        context = {
            "campaign": campaign,
            "statement": statements.statement_of(payee),
            "link": absolute_url(request, payees.pay_path(payee)),
            "form": form,
            "settlement": settlement if can_settle else None,
            "unverifiable": isinstance(payee, StaffMember) and work.unverifiable([payee]).count(),
        }
        return render(request, "payouts/statement.html", context)
    return redirect(request.path)
