"""The Scores page."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from collector.campaigns.models import Campaign, Role
from collector.refusals import Refusal
from collector.transcripts.scoring import counting, figures, references, reports, worst
from collector.transcripts.scoring.models import System
from collector.web.guards import needs


@needs(Role.Kind.COORDINATOR)
def scores(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    asked = request.GET
    try:
        gold_set = references.gold_named(campaign, asked.get("gold", ""))
    except Refusal as refusal:
        raise Http404 from refusal
    draft = counting.draft_of(campaign)
    added = list(campaign.systems.exclude(pk=draft.pk))
    ready = [each for each in added if each.version]
    # The form always sends "by", so then no ticks means the draft alone.
    ticked = [s for s in ready if "by" not in asked or str(s.pk) in asked.getlist("system")]
    report, is_counting = reports.current(campaign, gold_set, [draft, *ticked])
    groupings = figures.groupings(campaign)
    by = asked["by"] if asked.get("by") in groupings else figures.DURATION
    context = {
        "campaign": campaign,
        "gold_sets": campaign.gold_sets.order_by("name"),
        "gold_set": gold_set,
        "added": [(each, each.outputs.count()) for each in added],
        "ready": ready,
        "ticked": ticked,
        "groupings": groupings,
        "by": by,
        "by_label": groupings[by],
        "is_counting": is_counting,
        "figures": report.figures,
    }
    if report.figures and report.figures["overall"]:
        context["groups"] = report.figures["by"].get(by, [])
        context |= _worst(report.figures, [draft, *ticked], asked.get("worst", ""))
    return render(request, "scores/page.html", context)


def _worst(counted: dict[str, Any], systems: list[System], asked: str) -> dict[str, Any]:
    pks = {each["name"]: each["worst"] for each in counted["systems"]}
    scored = [each for each in systems if each.name in pks]
    system = next((each for each in scored if str(each.pk) == asked), scored[-1])
    return {"scored": scored, "worst_of": system, "worst": worst.marked(system, pks[system.name])}
