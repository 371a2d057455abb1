"""Serves renditions. They are not personal data, and their names cannot be guessed."""

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

YEAR_S = 365 * 24 * 3600


@require_safe
@cache_control(public=True, max_age=YEAR_S, immutable=True)
def picture(request: HttpRequest, digest: str) -> HttpResponse:
    try:
        with default_storage.open(f"pictures/{digest}.jpg") as stored:
            return HttpResponse(stored.read(), content_type="image/jpeg")
    except FileNotFoundError:
        raise Http404("No such picture.") from None
