from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.recordings.playback import working_copy
from collector.refusals import Outage
from collector.web.guards import needs, visitor


@require_safe
@needs(Role.Kind.REVIEWER)
def audio(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponseBase:
    recording = get_object_or_404(Reviewer(campaign, visitor(request)).audible(), uuid=uuid)
    try:
        return working_copy(request, recording)
    except Outage as outage:
        return HttpResponse(str(outage), "text/plain", status=outage.status)
