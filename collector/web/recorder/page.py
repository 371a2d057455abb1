"""The recorder is one page, and from there on an ordinary client of the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone, translation
from django.utils.dates import MONTHS
from django.utils.translation.trans_real import DjangoTranslation
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from django.views.i18n import JSONCatalog

from collector.campaigns.description import describe
from collector.campaigns.models import Campaign, Speaker

# Fetched side by side: found one import at a time, they would cost a round trip a level.
MODULES = (
    "page api speakers takestore outbox microphone capture prompts pictures standing studio join"
)
LATER_MODULES = "soundcheck people takes leaving pay mydata"


@require_safe
@ensure_csrf_cookie
@cache_control(no_cache=True, private=True)
def recorder(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign.objects.exclude(state=Campaign.State.DRAFT), slug=slug)
    return render(request, "recorder/page.html", page_context(campaign))


def page_context(campaign: Campaign) -> dict[str, Any]:
    this_year = timezone.localdate().year
    return {
        "campaign": describe(campaign),
        "catalog": _script_catalog(),
        "modules": [f"recorder/{name}.js" for name in MODULES.split()],
        "later_modules": [f"recorder/{name}.js" for name in LATER_MODULES.split()],
        "months": MONTHS,
        # Every year is listed: a list that stopped at the minimum age would invite a false one.
        "years": [str(year) for year in range(this_year, this_year - 101, -1)],
        "genders": Speaker.Gender.choices,
    }


def _script_catalog() -> dict[str, object]:
    catalog = JSONCatalog()
    catalog.translation = DjangoTranslation(translation.get_language() or "en", domain="djangojs")
    return dict(catalog.get_catalog())
