"""A coordinator's releases: making one, and all that happens to it afterwards."""

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.addresses import absolute
from collector.campaigns.models import Campaign, Role
from collector.corpus import choosing, releasing, sharing, storing
from collector.corpus.building import UNDER_WAY
from collector.corpus.models import AccessRequest, Archive
from collector.refusals import Refusal
from collector.web.guards import needs, reporting, visitor
from collector.web.releases.forms import ArchiveForm, ChoiceForm
from collector.web.releases.markdown import blocks

SHOWN = 100


@needs(Role.Kind.COORDINATOR)
def releases(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    archive_form, choice_form = ArchiveForm(data), ChoiceForm(campaign, data)
    if archive_form.is_valid() and choice_form.is_valid():
        with reporting(request):
            choice, shape = choice_form.choice(), archive_form.cleaned_data
            archive = releasing.start(campaign, visitor(request), choice, **shape)
            return redirect("release", campaign.slug, archive.release.number)
    asking = Count("requests", filter=Q(requests__state=AccessRequest.State.OPEN))
    listed = campaign.releases.annotate(asking=asking).order_by("-number")
    context = {
        "campaign": campaign,
        "page": Paginator(listed, 20).get_page(request.GET.get("page")),
        "archive_form": archive_form,
        "choice_form": choice_form,
        "has_licence": bool(choosing.licences(campaign)),
    }
    return render(request, "releases/list.html", context)


@require_safe
@needs(Role.Kind.COORDINATOR)
def release(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    shown = get_object_or_404(campaign.releases, number=number)
    current = shown.archives.filter(is_stored=True).exclude(state=Archive.State.SUPERSEDED)
    archives = list(current.order_by("pk"))
    asked = shown.requests.order_by("-pk")
    waiting = Q(state=AccessRequest.State.OPEN)
    requests = [*asked.filter(waiting)[:SHOWN], *asked.exclude(waiting)[:SHOWN]]
    context = {
        "campaign": campaign,
        "release": shown,
        "archives": archives,
        "delays": storing.delays(archives),
        "archive_form": ArchiveForm(),
        "withdrawn": shown.withdrawn.count(),
        "videos": shown.withdrawn.exclude(media_id="").order_by("-pk")[:SHOWN],
        "to_chase": sharing.downloads_to_chase(shown),
        "page": Paginator(sharing.downloads(shown), 20).get_page(request.GET.get("page")),
        "requests": [(one, _link(request, one)) for one in requests],
        "datasheet": blocks(sharing.datasheet_of(shown)),
    }
    response = render(request, "releases/release.html", context)
    if any(archive.state in UNDER_WAY for archive in archives):
        response["Refresh"] = "2"
    return response


@require_POST
@needs(Role.Kind.COORDINATOR)
def change(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    changed, user = get_object_or_404(campaign.releases, number=number), visitor(request)
    action, _, pk = request.POST.get("action", "").partition(":")
    with reporting(request):
        if action == "build":
            layout, form = request.POST.get("layout", ""), request.POST.get("form", "")
            audio = request.POST.get("audio", Archive.Audio.OWNED)
            releasing.add_archive(changed, layout, form, audio=audio)
        elif action in ("open", "close"):
            sharing.set_public(changed, user, action == "open")
        elif action in ("approve", "refuse") and pk.isdecimal():
            sharing.answer(
                get_object_or_404(changed.requests, pk=pk[:18]), user, action == "approve"
            )
        elif action == "discard":
            releasing.discard(changed, user)
            return redirect("releases", campaign.slug)
        else:
            raise Refusal("invalid", "Choose what to do.")
    return redirect("release", campaign.slug, number)


def _link(request: HttpRequest, asked: AccessRequest) -> str:
    key = sharing.key_of(asked)
    return absolute(request, reverse("granted", args=[key])) if key else ""
