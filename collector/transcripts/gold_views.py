"""Serves the pages that list, draw and show gold sets."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.views import reporting, visitor
from collector.recordings.models import Recording
from collector.transcripts import gold_clips, gold_sets, strata
from collector.transcripts.gold_forms import GoldForm
from collector.transcripts.models import GoldSet


@role_required(Role.Kind.COORDINATOR)
def gold_sets_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the gold sets, and preview or draw a new one."""
    form = GoldForm(campaign, request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {
        "campaign": campaign,
        "form": form,
        "gold_sets": [(each, _counts(each)) for each in campaign.gold_sets.order_by("-pk")],
        "has_released": campaign.voices.filter(split="train").exists(),
    }
    if form.is_valid():
        with reporting(request):
            if "draw" in request.POST:
                drawn = gold_sets.draw(form.plan(), visitor(request))
                return redirect("gold-set", campaign.slug, drawn.pk)
            sample = gold_sets.sample(form.plan())
            clips = Recording.objects.filter(pk__in=sample.pks)
            cost = gold_sets.cost(campaign, clips)
            percent = 100 * cost.ms / (sample.campaign_ms or 1)
            drains = percent > gold_sets.USUAL_PERCENT
            context |= {"sample": sample, "cost": cost, "percent": percent, "drains": drains}
    return render(request, "transcripts/gold_sets.html", context)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def gold_set_page(request: HttpRequest, campaign: Campaign, gold_id: int) -> HttpResponse:
    """Show how far a gold set is transcribed, and what it keeps out of train."""
    shown = get_object_or_404(campaign.gold_sets, pk=gold_id)
    # A rejected recording's speaker stays out of train, since the rejection can be undone.
    ever_drawn = Recording.objects.filter(pk__in=shown.clips.values("recording"))
    labels = strata.dimensions(campaign)
    tainted = list(gold_sets.tainted(shown).select_related("speaker"))
    context = {
        "campaign": campaign,
        "gold": shown,
        "by": [labels.get(key, key) for key in shown.by],
        "counts": _counts(shown),
        "handed_out": len(gold_clips.covered(shown, transcriber__isnull=False)),
        "rejected": shown.clips.filter(recording__status=Recording.Status.REJECTED).count(),
        "cost": gold_sets.cost(campaign, ever_drawn),
        "tainted": len(tainted),
        "tainted_speakers": sorted({str(each.speaker or "an import") for each in tainted}),
    }
    return render(request, "transcripts/gold_set.html", context)


def _counts(gold_set: GoldSet) -> dict[str, int]:
    held, verified = gold_clips.standing(gold_set).count(), len(gold_clips.verified(gold_set))
    return {"held": held, "verified": verified}
