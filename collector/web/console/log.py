from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.models import AuditEntry, Campaign, Role
from collector.web.guards import needs


@require_safe
@needs(Role.Kind.COORDINATOR)
def log(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    entries, kind = campaign.audit.select_related("user").order_by("-pk"), request.GET.get("kind")
    if kind in AuditEntry.Kind.values:
        entries = entries.filter(kind=kind)
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    context = {"campaign": campaign, "page": page, "kinds": AuditEntry.Kind.choices, "kind": kind}
    return render(request, "console/log.html", context)
