"""A coordinator hands out transcripts, follows them, and moves them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.refusals import Refusal
from collector.transcripts import batches, guidelines, moving, progress
from collector.transcripts.models import Transcript
from collector.web.guards import needs, reporting, visitor
from collector.web.pay.paging import page_of
from collector.web.transcripts.forms import GuidelinesForm, HandOutForm, MoveForm


@require_safe
@needs(Role.Kind.COORDINATOR)
def overview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    states, people = progress.standing(campaign)
    page = page_of(request, campaign.transcript_batches.order_by("-pk"), 20)
    context = {
        "campaign": campaign,
        "states": states,
        "verified_ms": progress.verified_ms(campaign),
        "people": people,
        "recent": progress.RECENT,
        "page": page,
        "batches": progress.of_batches(list(page), Transcript.objects.all()),
    }
    return render(request, "transcripts/progress.html", context)


@needs(Role.Kind.COORDINATOR)
def hand_out(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    user, data = visitor(request), request.POST if request.method == "POST" else None
    form = HandOutForm(campaign, user, data, initial={"gold": request.GET.get("gold")})
    if form.is_valid():
        people, amount, unit = (form.cleaned_data[name] for name in ("people", "amount", "unit"))
        with reporting(request):
            made = batches.hand_out(campaign, user, people, amount, unit, *form.conditions())
            given = Transcript.objects.filter(batch__in=made).count()
            short = " Too few were left for everyone." if len(made) < len(people) else ""
            messages.success(request, f"Recordings handed out: {given:,}.{short}")
            return redirect("transcripts-progress", campaign.slug)
    return render(request, "transcripts/hand_out.html", {"campaign": campaign, "form": form})


@require_POST
@needs(Role.Kind.COORDINATOR)
def move(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    by = Reviewer(campaign, visitor(request))
    form = MoveForm(campaign, by.user, request.POST)
    with reporting(request):
        if not form.is_valid():
            raise Refusal("invalid", "That work or that person is no longer there. Choose again.")
        if form.cleaned_data["action"] == "release":
            done = moving.release_checks(by, form.transcripts())
        else:
            done = moving.reassign(by, form.transcripts(), form.cleaned_data["to"])
        messages.success(request, done)
    if transcript := form.cleaned_data.get("transcript"):
        return redirect("transcripts-history", campaign.slug, transcript.recording.uuid)
    return redirect("transcripts-progress", campaign.slug)


@needs(Role.Kind.COORDINATOR)
def write_guidelines(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    current = guidelines.current(campaign)
    initial = {"text": current.text, "tags": ", ".join(current.tags)}
    form = GuidelinesForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with reporting(request):
            guidelines.write(campaign, visitor(request), **form.cleaned_data)
            messages.success(request, "Saved. Transcribers see it with their next recording.")
            return redirect("transcripts-guidelines", campaign.slug)
    context = {"campaign": campaign, "form": form, "current": current}
    return render(request, "transcripts/guidelines.html", context)
