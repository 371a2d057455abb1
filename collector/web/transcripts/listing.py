"""Every transcript, and what has happened to one."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.transcripts import batches, desk, moving
from collector.transcripts.models import Transcript
from collector.web.guards import needs, reporting, visitor
from collector.web.pay.paging import page_of
from collector.web.transcripts.forms import FilterForm, ReopenForm


@require_safe
@needs(Role.Kind.COORDINATOR)
def transcripts(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    form = FilterForm(campaign, request.GET)
    found = form.transcripts() if form.is_valid() else Transcript.objects.none()
    page = page_of(request, found.order_by("-pk").values_list("pk", flat=True))
    rows = Transcript.objects.filter(pk__in=list(page)).defer("document", "baseline", "personal")
    named = rows.select_related("recording__speaker", "batch", "transcriber", "checker")
    context = {
        "campaign": campaign,
        "form": form,
        "page": page,
        "rows": named.annotate(saved=Count("revisions")).order_by("-pk"),
        "movable": form.is_narrowed() and found.filter(state__in=desk.IN_HAND).count(),
        "transcribers": batches.transcribers(campaign, visitor(request)),
    }
    return render(request, "transcripts/list.html", context)


@needs(Role.Kind.COORDINATOR)
def history(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponse:
    found = campaign.transcripts.defer("document", "baseline")
    transcript, user = get_object_or_404(found, recording__uuid=uuid), visitor(request)
    form = ReopenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with reporting(request):
            done = moving.reopen(Reviewer(campaign, user), transcript, form.cleaned_data["note"])
            messages.success(request, done)
        return redirect("transcripts-history", campaign.slug, uuid)
    revisions = transcript.revisions.select_related("author").defer("document")
    context = {
        "campaign": campaign,
        "transcript": transcript,
        "in_hand": transcript.state in desk.IN_HAND,
        "page": page_of(request, revisions.order_by("-pk")),
        "form": form,
        "transcribers": batches.transcribers(campaign, user),
    }
    return render(request, "transcripts/history.html", context)
