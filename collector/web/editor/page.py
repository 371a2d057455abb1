"""The editor's frame. Its scripts get everything else from the API."""

import secrets
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.csrf import ensure_csrf_cookie

from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.storage import store
from collector.transcripts import desk
from collector.web.guards import needs, visitor
from collector.web.middleware import POLICY


@needs(Role.Kind.REVIEWER)
@ensure_csrf_cookie
def editor(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponse:
    visible = desk.visible(Reviewer(campaign, visitor(request)))
    get_object_or_404(visible.only("campaign"), recording__uuid=uuid)
    nonce = secrets.token_urlsafe()  # For the one <style> that wavesurfer.js makes.
    context = {"campaign": campaign, "uuid": uuid, "nonce": nonce}
    response = render(request, "editor/page.html", context)
    policy = POLICY.format(bucket=store().link_origin())
    response["Content-Security-Policy"] = f"{policy}; style-src 'self' 'nonce-{nonce}'"
    return response
