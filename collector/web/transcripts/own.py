"""One person's transcripts: what to do next, and what came back."""

from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.transcripts import desk, guidelines, progress
from collector.transcripts.models import Revision, Transcript
from collector.web.guards import needs, visitor

SHOWN = 20


@require_safe
@needs(Role.Kind.REVIEWER)
def work(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    reviewer = Reviewer(campaign, visitor(request))
    to_edit, to_check = desk.to_edit(reviewer), desk.to_check(reviewer)
    own = reviewer.user.transcripts.all()
    returns = Revision.objects.filter(transcript=OuterRef("pk"), action=Revision.Action.RETURN)
    returned = to_edit.filter(state=Transcript.State.RETURNED).annotate(
        note=Subquery(returns.order_by("-pk").values("note")[:1])
    )
    batches = campaign.transcript_batches.filter(pk__in=own.values("batch")).order_by("-pk")
    context = {
        "campaign": campaign,
        "coordinates": reviewer.coordinates,
        "to_edit": to_edit.count(),
        "to_check": to_check.count(),
        "next_edit": to_edit.values_list("recording__uuid", flat=True).first(),
        "next_check": to_check.values_list("recording__uuid", flat=True).first(),
        "returned": returned.select_related("recording").defer("document", "baseline")[:SHOWN],
        "batches": progress.of_batches(list(batches[:SHOWN]), own),
        "guidelines": guidelines.current(campaign),
    }
    return render(request, "transcripts/work.html", context)
