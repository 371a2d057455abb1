from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from collector.campaigns.access import campaigns_of
from collector.campaigns.models import Role
from collector.web.guards import staff_page, visitor


@staff_page
def campaigns(request: HttpRequest) -> HttpResponse:
    mine = campaigns_of(visitor(request), Role.Kind.REVIEWER).order_by("name")
    return render(request, "console/campaigns.html", {"campaigns": mine})
