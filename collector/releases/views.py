"""Serves a coordinator's release pages, a release's public page, and the downloads."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.limits.rates import address_of
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.views import absolute_url, reporting, visitor
from collector.corpus import licences, unfinished_checks
from collector.releases import access, building, downloads
from collector.releases.building import UNDER_WAY
from collector.releases.datasheet import datasheet_blocks, datasheet_sections
from collector.releases.forms import ArchiveForm, ChoiceForm, RequestForm
from collector.releases.models import AccessRequest, Archive, Release

SHOWN = 100


@role_required(Role.Kind.COORDINATOR)
def list_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the campaign's releases and drafts, and start a new one."""
    data = request.POST if request.method == "POST" else None
    archive_form, choice_form = ArchiveForm(data), ChoiceForm(campaign, data)
    with_unfinished = request.POST.get("unfinished") == "include"
    language = request.POST.get("language", "")
    if archive_form.is_valid() and choice_form.is_valid():
        with reporting(request):
            choice = choice_form.choice(with_unfinished=with_unfinished, language=language)
            shape, is_draft = archive_form.cleaned_data, "draft" in request.POST
            archive = building.start(campaign, visitor(request), choice, **shape, is_draft=is_draft)
            return redirect(archive.release.url)
    open_requests = Count("requests", filter=Q(requests__state=AccessRequest.State.OPEN))
    listed = campaign.releases.annotate(open_requests=open_requests).order_by("-pk")
    context = {
        "campaign": campaign,
        "page": page_of(request, listed, 20),
        "archive_form": archive_form,
        "choice_form": choice_form,
        "has_licence": bool(licences.names(campaign)),
        "is_first": not campaign.releases.filter(is_draft=False).exists(),
        "with_unfinished": with_unfinished,
        "languages": dict(campaign.languages.values_list("code", "name")),
        "language": language,
        **unfinished_checks.outlook(campaign)._asdict(),
    }
    return render(request, "releases/list.html", context)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def release_page(
    request: HttpRequest, campaign: Campaign, number: int, is_draft: bool = False
) -> HttpResponse:
    """Show one release with its archives, requests, downloads and datasheet."""
    shown = get_object_or_404(campaign.releases, number=number, is_draft=is_draft)
    current = shown.archives.filter(is_stored=True).exclude(state=Archive.State.SUPERSEDED)
    archives = list(current.order_by("pk"))
    asked = shown.requests.order_by("-pk")
    waiting = Q(state=AccessRequest.State.OPEN)
    requests = [*asked.filter(waiting)[:SHOWN], *asked.exclude(waiting)[:SHOWN]]
    context = {
        "campaign": campaign,
        "release": shown,
        "archives": archives,
        "delays": building.delays(archives),
        "archive_form": ArchiveForm(),
        "to_chase": access.downloads_to_chase(shown),
        "page": page_of(request, access.downloads(shown), 20),
        "requests": [(one, _granted_link(request, one)) for one in requests],
        "datasheet": datasheet_blocks(access.datasheet_of(shown)),
    }
    response = render(request, "releases/release.html", context)
    if any(archive.state in UNDER_WAY for archive in archives):
        response["Refresh"] = "2"
    return response


@require_POST
@role_required(Role.Kind.COORDINATOR)
def change_release(
    request: HttpRequest, campaign: Campaign, number: int, is_draft: bool = False
) -> HttpResponse:
    """Do what a button on the release's page asks."""
    changed = get_object_or_404(campaign.releases, number=number, is_draft=is_draft)
    user = visitor(request)
    action, _, pk = request.POST.get("action", "").partition(":")
    with reporting(request):
        if action == "build":
            layout, form = request.POST.get("layout", ""), request.POST.get("form", "")
            audio = request.POST.get("audio", Archive.Audio.OWNED)
            rate = request.POST.get("rate", Archive.Rate.WORKING)
            building.add_archive(changed, layout, form, audio=audio, rate=rate)
        elif action in ("open", "close"):
            access.set_public(changed, user, action == "open")
        elif action in ("approve", "refuse") and pk.isdecimal():
            access.decide_request(
                get_object_or_404(changed.requests, pk=pk[:18]), user, action == "approve"
            )
        elif action == "discard":
            building.discard(changed, user)
            return redirect("releases", campaign.slug)
        else:
            raise Refusal("invalid", "Choose what to do.")
    return redirect(changed.url)


@never_cache
@translation.override("en")
def public_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Show a public release's datasheet, and take requests for access."""
    release = get_object_or_404(Release, campaign__slug=slug, number=number, is_public=True)
    form = RequestForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with reporting(request, "Your request was sent. A coordinator will write to you."):
            fields = {key: form.cleaned_data[key] for key in ("name", "email", "purpose")}
            access.request_access(release, address_of(request), **fields)
        # To the top, where the answer shows: a browser keeps the form's anchor otherwise.
        return redirect(f"{request.path}#top")
    context = {
        "release": release,
        "form": form,
        "sections": datasheet_sections(access.datasheet_of(release)),
        "leading": ("", "Licence"),  # The sections that are not folded away.
    }
    return render(request, "releases/public.html", context)


@require_safe
@never_cache
@translation.override("en")
def granted_page(request: HttpRequest, key: str) -> HttpResponse:
    """List the archives that an approved request's link may download."""
    if not (approved := access.request_for_key(key)):
        return _expired_page(request)
    context = {
        "asked": approved,
        "key": key,
        "archives": access.downloadable_archives(approved.release),
    }
    return render(request, "releases/granted.html", context)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def download_as_coordinator(
    request: HttpRequest, campaign: Campaign, number: int, archive_id: int, is_draft: bool = False
) -> HttpResponseBase:
    release = get_object_or_404(campaign.releases, number=number, is_draft=is_draft)
    return _send_archive(
        request, get_object_or_404(release.archives, pk=archive_id), visitor(request), None
    )


@require_safe
@never_cache
def download_by_link(request: HttpRequest, key: str, archive_id: int) -> HttpResponseBase:
    if not (approved := access.request_for_key(key)):
        return _expired_page(request)
    return _send_archive(
        request, get_object_or_404(approved.release.archives, pk=archive_id), None, approved
    )


def _granted_link(request: HttpRequest, access_request: AccessRequest) -> str:
    key = access.link_key(access_request)
    return absolute_url(request, reverse("granted", args=[key])) if key else ""


def _expired_page(request: HttpRequest) -> HttpResponse:
    context = {
        "heading": "This link does not work",
        "text": "It may have expired. Ask the coordinator for a new one.",
    }
    return render(request, "message.html", context, status=404)


def _send_archive(
    request: HttpRequest, archive: Archive, user: User | None, approved: AccessRequest | None
) -> HttpResponseBase:
    try:
        return downloads.archive_response(request, archive, user, approved)
    except Refusal as refusal:
        context = {"heading": "No download", "text": str(refusal)}
        return render(request, "message.html", context, status=refusal.status)
