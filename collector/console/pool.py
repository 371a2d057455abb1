"""Serves the pages that browse a campaign's pool, add to it and retire its stimuli."""

from django import forms
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns import pool_uploads
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.campaigns.pool import add_pool, set_retired
from collector.console.campaign_settings import show_step
from collector.core.paging import page_of
from collector.core.views import reporting, visitor
from stimuli.starter import install_starter_pool

# Just under the web server's limit on a request.
MAX_UPLOAD_BYTES = 10**9
# Each view's label, filter and order.
VIEWS = {
    "fewest": ("Fewest recordings", Q(retired=False), "recorded"),
    "most": ("Most recordings", Q(retired=False), "-recorded"),
    "skipped": ("Most skipped", Q(retired=False, skipped__gt=0), "-skipped"),
    "reported": ("Reported", Q(retired=False, reported__gt=0), "-reported"),
    "retired": ("Retired", Q(retired=True), "pk"),
}


class UploadForm(forms.Form):
    source = forms.FileField(
        label="Pictures or questions",
        help_text="A zip of pictures, up to 1 GB, or a list of questions (txt, CSV, TSV or xlsx).",
    )
    captions = forms.FileField(
        required=False, help_text="Optional. Any Flickr30k layout, or a sheet of image and caption."
    )
    sample = forms.IntegerField(
        label="Use only this many",
        required=False,
        min_value=1,
        max_value=10**6,
        help_text="Optional. Picks a varied set.",
    )


@require_safe
@role_required(Role.Kind.COORDINATOR)
def browse(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    view = request.GET.get("view", "")
    view = view if view in VIEWS else "fewest"
    _label, wanted, order = VIEWS[view]
    entries = campaign.pool.filter(wanted).select_related("stimulus").order_by(order, "pk")
    context = {
        "campaign": campaign,
        "page": page_of(request, entries, 48),
        "views": {name: label for name, (label, *_) in VIEWS.items()},
        "view": view,
    }
    return render(request, "console/pool.html", context)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def retire(request: HttpRequest, campaign: Campaign, entry_id: int) -> HttpResponse:
    """Retire a stimulus from the pool, or restore it."""
    retired = "restore" not in request.POST
    with reporting(request, "Retired. Its recordings stay." if retired else "Restored."):
        set_retired(campaign, visitor(request), campaign.pool.filter(pk=entry_id), retired)
    return redirect(f"{reverse('pool', args=[campaign.slug])}?{request.GET.urlencode()}")


@role_required(Role.Kind.COORDINATOR)
def add(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Serve the settings step that adds the starter pool, or starts the import of an upload."""
    if "starter" in request.POST:
        with reporting(request, "The starter pool was added."):
            add_pool(campaign, install_starter_pool())
        return redirect("step-pool", campaign.slug)
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with reporting(request):
            pool_uploads.start_import(campaign, visitor(request), **form.cleaned_data)
        return redirect("step-pool", campaign.slug)
    imports = list(campaign.imports.order_by("-pk")[:5])
    sizes = campaign.pool.filter(retired=False).values_list("stimulus__kind").annotate(Count("pk"))
    context = {"form": form, "imports": imports, "sizes": dict(sizes), "limit": MAX_UPLOAD_BYTES}
    return show_step(request, campaign, "step-pool", "pool", **context)
