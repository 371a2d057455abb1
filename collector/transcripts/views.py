"""Serves the transcript pages: a person's work, a coordinator's tools and the editor."""

import secrets
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.middleware import POLICY
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.review.reviewer import Reviewer
from collector.transcripts import access, batches, claims, guidelines, progress, skips
from collector.transcripts.forms import (
    FilterForm,
    GuidelinesForm,
    HandOutForm,
    MoveForm,
    ReopenForm,
)
from collector.transcripts.models import Revision, Skip, Transcript

SHOWN = 20


@require_safe
@role_required(Role.Kind.REVIEWER)
def work_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show one person what to do next, and what was returned to them."""
    reviewer = Reviewer(campaign, visitor(request))
    to_edit, to_check = access.to_edit(reviewer), access.to_check(reviewer)
    own = reviewer.user.transcripts.exclude(access.rejected(campaign))
    returns = Revision.objects.filter(transcript=OuterRef("pk"), action=Revision.Action.RETURN)
    returned = to_edit.filter(state=Transcript.State.RETURNED).annotate(
        note=Subquery(returns.order_by("-pk").values("note")[:1])
    )
    own_batches = campaign.transcript_batches.filter(pk__in=own.values("batch")).order_by("-pk")
    context = {
        "campaign": campaign,
        "coordinates": reviewer.coordinates,
        "to_edit": to_edit.count(),
        "to_check": to_check.count(),
        "next_edit": to_edit.values_list("recording__uuid", flat=True).first(),
        "returned": returned.select_related("recording").defer("document", "baseline")[:SHOWN],
        "batches": progress.batch_progress(list(own_batches[:SHOWN]), own),
        "guidelines": guidelines.current(campaign),
    }
    return render(request, "transcripts/work.html", context)


@require_POST
@role_required(Role.Kind.REVIEWER)
def check_next(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Claim this person's next check, and open it."""
    if uuid := claims.claim_next(Reviewer(campaign, visitor(request))):
        return redirect("editor", campaign.slug, uuid)
    messages.info(request, "Someone else has taken the last one.")
    return redirect("transcripts", campaign.slug)


@role_required(Role.Kind.REVIEWER)
@ensure_csrf_cookie
def editor(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponse:
    """Serve the editor's frame. Its scripts get everything else from the API."""
    visible = access.visible(Reviewer(campaign, visitor(request)))
    get_object_or_404(visible.only("campaign"), recording__uuid=uuid)
    nonce = secrets.token_urlsafe()  # For the one <style> that wavesurfer.js makes.
    context = {"campaign": campaign, "uuid": uuid, "nonce": nonce, "reasons": Skip.Reason.choices}
    response = render(request, "editor/page.html", context)
    response["Content-Security-Policy"] = f"{POLICY}; style-src 'self' 'nonce-{nonce}'"
    return response


@require_safe
@role_required(Role.Kind.COORDINATOR)
def progress_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show a coordinator the progress of the campaign, each person, model and batch."""
    states, people = progress.states_and_people(campaign)
    page = page_of(request, campaign.transcript_batches.order_by("-pk"), 20)
    skipped = skips.unfinished(campaign)
    named = skipped.select_related("user", "transcript__recording", "transcript__transcriber")
    unrejected = Transcript.objects.exclude(access.rejected(campaign))
    context = {
        "campaign": campaign,
        "states": states,
        "verified_ms": progress.verified_ms(campaign),
        "people": people,
        "models": progress.by_model(campaign),
        "skips": named.defer("transcript__document", "transcript__baseline")[:SHOWN],
        "more_skips": skipped[SHOWN:].exists(),
        "recent": progress.RECENT,
        "page": page,
        "batches": progress.batch_progress(list(page), unrejected),
    }
    return render(request, "transcripts/progress.html", context)


@role_required(Role.Kind.COORDINATOR)
def hand_out(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    user, data = visitor(request), request.POST if request.method == "POST" else None
    form = HandOutForm(campaign, user, data, initial=request.GET.dict())
    if form.is_valid():
        with reporting(request):
            people, made = form.cleaned_data["people"], form.hand_out(campaign, user)
            given = Transcript.objects.filter(batch__in=made).count()
            short = " Too few were left for everyone." if len(made) < len(people) else ""
            messages.success(request, f"Recordings handed out: {given:,}.{short}")
            return redirect("transcripts-progress", campaign.slug)
    return render(request, "transcripts/hand_out.html", {"campaign": campaign, "form": form})


@require_POST
@role_required(Role.Kind.COORDINATOR)
def move(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Reassign transcripts, release their checks, or offer skipped ones again."""
    by = Reviewer(campaign, visitor(request))
    form = MoveForm(campaign, by.user, request.POST)
    with reporting(request):
        if not form.is_valid():
            raise Refusal("invalid", "That work or that person is no longer there. Choose again.")
        if form.cleaned_data["action"] == "release":
            done = batches.release_checks(by, form.transcripts())
        elif form.cleaned_data["action"] == "offer":
            done = batches.offer_again(by, form.transcripts())
        else:
            done = batches.reassign(by, form.transcripts(), form.cleaned_data["to"])
        messages.success(request, done)
    if transcript := form.cleaned_data.get("transcript"):
        return redirect("transcripts-history", campaign.slug, transcript.recording.uuid)
    return redirect("transcripts-progress", campaign.slug)


@role_required(Role.Kind.COORDINATOR)
@transaction.atomic
def write_guidelines(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        campaign.lock()
    current = guidelines.current(campaign)
    initial = {
        "text": current.text,
        "tags": ", ".join(current.tags),
        "standard_spelling": current.standard_spelling,
    }
    form = GuidelinesForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with reporting(request):
            guidelines.save(campaign, visitor(request), **form.cleaned_data)
            messages.success(request, "Saved. Transcribers see it with their next recording.")
            return redirect("transcripts-guidelines", campaign.slug)
    context = {"campaign": campaign, "form": form, "current": current}
    return render(request, "transcripts/guidelines.html", context)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def list_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the transcripts that match the filters."""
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
        "movable": form.is_narrowed() and found.filter(state__in=access.IN_HAND).count(),
        "transcribers": batches.transcribers(campaign, visitor(request)),
    }
    return render(request, "transcripts/list.html", context)


@role_required(Role.Kind.COORDINATOR)
def history_page(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponse:
    """Show a transcript's revisions, and reopen a verified one."""
    found = campaign.transcripts.defer("document", "baseline")
    transcript, user = get_object_or_404(found, recording__uuid=uuid), visitor(request)
    form = ReopenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with reporting(request):
            done = batches.reopen(Reviewer(campaign, user), transcript, form.cleaned_data["note"])
            messages.success(request, done)
        return redirect("transcripts-history", campaign.slug, uuid)
    revisions = transcript.revisions.select_related("author").defer("document")
    context = {
        "campaign": campaign,
        "transcript": transcript,
        "in_hand": transcript.state in access.IN_HAND,
        "page": page_of(request, revisions.order_by("-pk")),
        "skips": transcript.skips.filter(lifted=False).select_related("user").order_by("-pk"),
        "form": form,
        "transcribers": batches.transcribers(campaign, user),
    }
    return render(request, "transcripts/history.html", context)
