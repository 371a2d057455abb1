from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    campaigns = Campaign.objects.filter(state=Campaign.State.OPEN, invite_only=False).order_by(
        "name"
    )
    return render(request, "home.html", {"campaigns": campaigns})
