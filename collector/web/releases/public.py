"""A release's public page, and the page that an approved request's link opens."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from collector.corpus import sharing
from collector.corpus.models import Release
from collector.limits.rates import address_of
from collector.web.guards import reporting
from collector.web.releases.forms import RequestForm
from collector.web.releases.markdown import blocks


@never_cache
@translation.override("en")
def datasheet(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    release = get_object_or_404(Release, campaign__slug=slug, number=number, is_public=True)
    form = RequestForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with reporting(request, "Your request was sent. A coordinator will write to you."):
            asked = {key: form.cleaned_data[key] for key in ("name", "email", "purpose")}
            sharing.ask(release, address_of(request), **asked)
        # To the top, where the answer shows: a browser keeps the form's anchor otherwise.
        return redirect(f"{request.path}#top")
    context = {"release": release, "form": form, "datasheet": blocks(sharing.datasheet_of(release))}
    return render(request, "releases/public.html", context)


@require_safe
@never_cache
@translation.override("en")
def granted(request: HttpRequest, key: str) -> HttpResponse:
    if not (asked := sharing.request_with(key)):
        return expired(request)
    context = {"asked": asked, "key": key, "archives": sharing.downloadable(asked.release)}
    return render(request, "releases/granted.html", context)


def expired(request: HttpRequest) -> HttpResponse:
    context = {
        "heading": "This link does not work",
        "text": "It may have expired. Ask the coordinator for a new one.",
    }
    return render(request, "message.html", context, status=404)
