"""What makes the recorder a web app: its manifest, its service worker and its spoken texts."""

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign
from collector.recordings.playback import file_response


@require_safe
def manifest(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign.objects.exclude(state=Campaign.State.DRAFT), slug=slug)
    description = {
        "name": campaign.name,
        "short_name": "Batao",
        "start_url": reverse("recorder", args=[slug]),
        "scope": "/",
        "display": "standalone",
        "background_color": "#faf7f0",
        "theme_color": "#0b4f4a",
        "icons": [
            {"src": static(f"icon-{size}.png"), "sizes": f"{size}x{size}", "type": "image/png"}
            for size in (192, 512)
        ],
    }
    return JsonResponse(description, content_type="application/manifest+json")


@require_safe
@cache_control(no_cache=True)
def service_worker(request: HttpRequest) -> HttpResponse:
    # Served from beside the recorder, since a worker controls only the pages below its address.
    script = settings.PACKAGE_DIR / "web" / "static" / "recorder" / "offline.js"
    return HttpResponse(script.read_bytes(), content_type="text/javascript")


@require_safe
def spoken(request: HttpRequest, digest: str) -> HttpResponseBase:
    name = f"spoken/{digest}.mp3"
    if not default_storage.exists(name):
        raise Http404
    return file_response(request, name, "audio/mpeg")
