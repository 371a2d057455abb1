"""Serves a transcriber's or reviewer's own pay page, and the coordinator's list of them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.paging import page_of
from collector.core.views import visitor
from collector.payouts import listing, statements
from collector.payouts.forms import DetailsForm
from collector.payouts.money import work_sentence


@never_cache
@role_required(Role.Kind.REVIEWER)
def my_pay(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show the rates and, once there is any work, its statement and the payment details."""
    user = visitor(request)
    context = {
        "campaign": campaign,
        "rates": work_sentence(campaign),
        "earns": campaign.roles.filter(user=user, kind=Role.Kind.REVIEWER).exists(),
    }
    if staff := campaign.staff.filter(user=user).first():
        given = request.POST if request.method == "POST" else None
        form = DetailsForm(request, staff, own=True, data=given)
        if saved := form.save(user):
            if not saved.proposed:
                messages.success(request, "Your details are saved.")
            return redirect(request.path)
        context |= {"statement": statements.statement_of(staff), "form": form}
    return render(request, "payouts/my_pay.html", context)


@role_required(Role.Kind.COORDINATOR)
@require_safe
def staff_list(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, listing.staff_of(campaign))
    context = {
        "campaign": campaign,
        "rates": work_sentence(campaign),
        "page": page,
        "rows": listing.staff_rows(campaign, list(page)),
    }
    return render(request, "payouts/staff.html", context)
