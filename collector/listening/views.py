"""Serves the page on which a reviewer hears speakers before they are paid."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.campaigns.roles import is_coordinator
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.listening import cases, draws
from collector.listening.draws import Listener


@require_safe
@role_required(Role.Kind.REVIEWER)
def listen(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show a speaker's excerpts: those of `speaker`, or of the next one `after` that draw."""
    listener = Listener(campaign, visitor(request))
    last = listener.draws().filter(pk=_number(request, "after")).first()
    first = last.speaker.person_id + 1 if last else _number(request, "speaker")
    draw = draws.next_draw(listener, first)
    context = {
        "campaign": campaign,
        "case": draw and cases.describe(draw),
        "passed": last if last and last.passed_by_id == listener.user.pk else None,
        "waiting": len(listener.waiting),
        "own": len(listener.waiting & listener.barred),
        "coordinates": is_coordinator(listener.user, campaign),
    }
    return render(request, "listening/listen.html", context)


@require_safe
@role_required(Role.Kind.REVIEWER)
def takes(request: HttpRequest, campaign: Campaign, draw_id: int) -> HttpResponse:
    """Show every credited take of a draw's speaker."""
    draw = get_object_or_404(Listener(campaign, visitor(request)).draws(), pk=draw_id)
    context = {
        "campaign": campaign,
        "case": cases.describe(draw),
        "takes": cases.all_takes(draw),
    }
    return render(request, "listening/takes.html", context)


@require_POST
@role_required(Role.Kind.REVIEWER)
def decide(request: HttpRequest, campaign: Campaign, draw_id: int) -> HttpResponse:
    """Pass a draw's speaker, undo that, or open all of their takes."""
    user, verdict = visitor(request), request.POST.get("verdict")
    draw = get_object_or_404(Listener(campaign, user).draws(), pk=draw_id)
    query: dict[str, int] = {"speaker": draw.speaker.person_id}
    with reporting(request):
        if verdict == "open":
            campaign.draws.filter(pk=draw_id).update(opened=True)
            return redirect("listen-takes", campaign.slug, draw_id)
        if verdict == "pass":
            draws.pass_speaker(draw, user)
            query = {"after": draw_id}
        elif verdict == "undo":
            draws.undo_pass(draw, user)
            messages.success(request, f"The pass of {draw.speaker} is undone.")
        else:
            raise Refusal("invalid", "Choose pass, undo or open.")
    return redirect(reverse("listen", args=[campaign.slug], query=query))


def _number(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else 0
