from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.guards import needs
from collector.campaigns.models import AuditEntry, Campaign, Role
from collector.core.paging import page_of


@require_safe
@needs(Role.Kind.COORDINATOR)
def log(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the campaign's audit log, newest first, optionally of one kind."""
    entries, kind = campaign.audit.select_related("user").order_by("-pk"), request.GET.get("kind")
    if kind in AuditEntry.Kind.values:
        entries = entries.filter(kind=kind)
    page = page_of(request, entries, 100)
    context = {"campaign": campaign, "page": page, "kinds": AuditEntry.Kind.choices, "kind": kind}
    return render(request, "console/log.html", context)
