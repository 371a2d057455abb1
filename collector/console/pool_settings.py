"""Serves the settings step that adds stimuli to the pool, and sets the mix of their kinds."""

from django import forms
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from collector.campaigns import mix, pool, pool_uploads
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.console.campaign_settings import show_step
from collector.console.forms import LimitsForm
from collector.core.views import reporting, visitor

STEP = "step-pool"
# Just under the web server's limit on a request.
MAX_UPLOAD_BYTES = 10**9


class UploadForm(forms.Form):
    source = forms.FileField(
        label="Pictures, questions or sentences",
        help_text="A zip of pictures, up to 1 GB, or a list (txt, CSV, TSV or xlsx). For spoken "
        "questions, zip the audio with a sheet that has the columns question and audio.",
    )
    kind = forms.ChoiceField(
        label="A list without a header holds",
        required=False,
        choices=[
            ("", "What its file name says, or else questions"),
            ("question", "Questions to answer"),
            ("sentence", "Sentences to read"),
        ],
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


class MixForm(forms.Form):
    pictures = forms.FloatField(required=False, min_value=0, max_value=mix.LARGEST_SHARE)
    questions = forms.FloatField(required=False, min_value=0, max_value=mix.LARGEST_SHARE)
    sentences = forms.FloatField(required=False, min_value=0, max_value=mix.LARGEST_SHARE)


@role_required(Role.Kind.COORDINATOR)
def add(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Add the starter pool, start the import of an upload, or set the mix."""
    user, sent = visitor(request), request.POST if request.method == "POST" else None
    is_mix = "mix" in request.POST
    shares = MixForm(
        sent if is_mix else None, initial={name: f"{it:g}" for name, it in campaign.mix.items()}
    )
    form = UploadForm(None if is_mix else sent, None if is_mix else request.FILES or None)
    limits = LimitsForm(campaign, None if is_mix else sent)
    if "starter" in request.POST:
        with reporting(request, "The starter pool was added."):
            pool.add_starter(campaign, user)
    elif shares.is_valid():
        with reporting(request, "Saved."):
            given = {name: it for name, it in shares.cleaned_data.items() if it is not None}
            pool.set_mix(campaign, user, given)
    elif form.is_valid() and limits.is_valid():
        with reporting(request):
            pool_uploads.start_import(campaign, user, **form.cleaned_data, **limits.options())
    else:
        sizes = dict(campaign.pool.filter(retired=False).values_list("kind").annotate(Count("pk")))
        context = {
            "form": form,
            "limits": limits,
            "shares": shares,
            "imports": list(campaign.imports.order_by("-pk")[:5]),
            "sizes": sizes,
            "unoffered": sorted(sizes.keys() - mix.offered_kinds(campaign)),
            "limit": MAX_UPLOAD_BYTES,
        }
        return show_step(request, campaign, STEP, "pool", **context)
    return redirect(STEP, campaign.slug)
