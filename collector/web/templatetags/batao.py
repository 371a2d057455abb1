from decimal import Decimal
from typing import Any

from django import template

from collector.campaigns.access import campaigns_of
from collector.campaigns.models import Role
from collector.campaigns.money import shown
from collector.recordings.evidence import explain

register = template.Library()
register.filter(explain)

COORDINATORS_TABS = {
    "Home": "",
    "Review": "review/",
    "Checks": "checks/",
    "Speakers": "speakers/",
    "People": "people/",
    "Pool": "pool/",
    "Pay": "pay/",
    "Statistics": "statistics/",
    "Releases": "releases/",
    "Settings": "settings/",
    "Log": "log/",
}


@register.simple_tag(takes_context=True)
def console_tabs(context: dict[str, Any]) -> list[tuple[str, str, bool]]:
    request, campaign = context["request"], context["campaign"]
    runs_it = campaigns_of(request.user, Role.Kind.COORDINATOR).filter(pk=campaign.pk).exists()
    root = f"/console/{campaign.slug}/"
    return [
        (label, root + path, request.path.startswith(root + path) if path else request.path == root)
        for label, path in (COORDINATORS_TABS if runs_it else {"Review": "review/"}).items()
    ]


@register.filter
def clock(ms: int | None) -> str:
    minutes, seconds = divmod((ms or 0) // 1000, 60)
    return f"{minutes}:{seconds:02d}"


@register.filter
def minutes(seconds: float) -> str:
    return f"{round(seconds / 60, 1):g}"


@register.filter
def money(amount: Decimal, currency: str) -> str:
    return shown(amount, currency)


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")
