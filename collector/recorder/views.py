"""Serves the home page and the recorder, with its manifest, service worker and spoken texts.

The recorder is one page, and from there on an ordinary client of the API.
"""

import hashlib
import json
import re
from collections import defaultdict
from functools import cache
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.dates import MONTHS
from django.utils.translation.trans_real import DjangoTranslation
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from django.views.i18n import JSONCatalog

from collector.campaigns import capacity, teams
from collector.campaigns.default_texts import translated
from collector.campaigns.guards import published_campaign
from collector.campaigns.models import Campaign, Speaker
from collector.core.limits.rates import address_of
from collector.core.refusals import Refusal
from collector.core.translations import catalogues
from collector.core.translations.sheets import english
from collector.recorder.description import describe
from collector.recorder.sign_in.views import is_in_app
from collector.recordings.playback import file_response
from stimuli.models import Stimulus
from stimuli.translations import starter_questions

SCRIPTS = settings.PACKAGE_DIR / "recorder" / "static" / "recorder"
IMPORT = re.compile(r'^import (?:[^;]* from )?"\./([\w-]+\.js)"', re.MULTILINE)
NOT_MODULES = {"fallback.js", "offline.js", "preview.js"}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """List the open campaigns that need no invite, and say which are full."""
    campaigns = Campaign.objects.filter(state=Campaign.State.OPEN, invite_only=False).order_by(
        "name"
    )
    listed = [
        (
            {"slug": campaign.slug, "name": translated(campaign.name)},
            not capacity.has_room(campaign, capacity.closed_languages(campaign)),
        )
        for campaign in campaigns
    ]
    return render(request, "recorder/home.html", {"campaigns": listed})


@require_safe
@ensure_csrf_cookie
@cache_control(no_cache=True, private=True)
def recorder(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = published_campaign(slug)
    context = page_context(campaign, request.GET.get("speak", ""))
    if context["campaign"]["has_room"] and _invites_to_full_team(request, campaign):
        context["campaign"]["has_room"] = False
    return render(request, "recorder/page.html", context | {"in_app": is_in_app(request)})


@require_safe
def manifest(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = published_campaign(slug)
    description = {
        "name": translated(campaign.name),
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
    return HttpResponse((SCRIPTS / "offline.js").read_bytes(), content_type="text/javascript")


@require_safe
def spoken(request: HttpRequest, digest: str) -> HttpResponseBase:
    """Serve instructions, a consent text or a question read aloud."""
    name = f"spoken/{digest}.mp3"
    if not default_storage.exists(name):
        raise Http404
    return file_response(request, name, "audio/mpeg")


def page_context(campaign: Campaign, code: str) -> dict[str, Any]:
    """Return what the recorder's template needs, for the page or for a preview of it.

    The page holds the texts of one language: that with this code, or else the first.
    """
    this_year = timezone.localdate().year
    description = describe(
        campaign,
        campaign.languages.filter(code=code.replace("\0", "")).first() or campaign.first_language,
    )
    first, later = _modules()
    # The page shows a consent's notices, and has no use for the switches behind them.
    consent = {k: v for k, v in description["consent"].items() if not k.startswith("allows_")}
    # The form holds the choices, so the scripts need only know when the questions change.
    asked = description["questions"]
    description["questions"] = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:8]
    return {
        "questions": [question | {"groups": _by_parent(question)} for question in asked],
        "language_is_full": any(
            it["is_full"]
            for it in description["languages"]
            if it["code"] == description["language"]
        ),
        "campaign": description
        | {"consent": consent, "starter_questions": _starter_questions(campaign)},
        "catalog": _script_catalog(),
        "modules": [f"recorder/{name}" for name in first],
        "later_modules": [f"recorder/{name}" for name in later],
        "months": MONTHS,
        # Every year is listed: a list that stopped at the minimum age would invite a false one.
        "years": [str(year) for year in range(this_year, this_year - 101, -1)],
        "genders": Speaker.Gender.choices,
    }


@cache
def _modules() -> tuple[list[str], list[str]]:
    """Return the modules that main.js needs to start, and those that it loads later.

    The page names the first: found one import at a time, they would cost a round trip a level.
    """
    needed = ["main.js"]
    for name in needed:
        needed += sorted(set(IMPORT.findall((SCRIPTS / name).read_text("utf-8"))) - set(needed))
    return needed[1:], sorted(
        {path.name for path in SCRIPTS.glob("*.js")} - {*needed, *NOT_MODULES}
    )


def _by_parent(question: dict[str, Any]) -> list[tuple[str, list[dict[str, str]]]]:
    """Group a question's choices by the answer that they depend on."""
    groups = defaultdict(list)
    for choice in question["choices"]:
        groups[choice.get("parent", "")].append(choice)
    return list(groups.items())


def _invites_to_full_team(request: HttpRequest, campaign: Campaign) -> bool:
    """Return whether the address holds the code of a team whose fee the budget has no room for."""
    budget = capacity.Budget(campaign)
    # A look-up counts as a guess at a code, so it is made only where the answer matters.
    if not (invite := request.GET.get("invite")) or not budget.full_teams():
        return False
    try:
        team = teams.team_for(campaign, invite, address_of(request))
    except Refusal:  # The form says what is wrong with the code.
        return False
    return budget.is_exhausted(team)


def _starter_questions(campaign: Campaign) -> dict[int, str]:
    """Return the pool's starter questions by id, so that a phone can reword those it holds."""
    asked = Stimulus.objects.filter(entries__campaign=campaign, text__in=starter_questions())
    return {stimulus.pk: stimulus.shown_text for stimulus in asked.order_by("pk").only("text")}


def _script_catalog() -> dict[str, object]:
    """Return the scripts' translations in the active language."""
    catalog, code = JSONCatalog(), translation.get_language() or "en"
    catalog.translation, own = DjangoTranslation(code, "djangojs"), catalogues.uploaded_texts(code)
    return dict(catalog.get_catalog()) | {it: own[it] for it in english("djangojs") if it in own}
