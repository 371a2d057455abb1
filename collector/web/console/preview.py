from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.web.guards import needs
from collector.web.recorder.page import page_context


@require_safe
@needs(Role.Kind.COORDINATOR)
def preview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """The recorder's own screens, with a script that turns the pages and stores nothing."""
    entries = campaign.pool.filter(retired=False).select_related("stimulus").order_by("?")[:20]
    context = page_context(campaign)
    context["campaign"]["has_room"] = True
    context["stimuli"] = [{"url": e.stimulus.url, "text": e.stimulus.text} for e in entries]
    return render(request, "console/preview.html", context)
