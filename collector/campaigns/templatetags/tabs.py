"""Lists the tabs of the staff pages that a user's role opens."""

from typing import Any

from django import template

from collector.campaigns.roles import is_coordinator

register = template.Library()

COORDINATORS_TABS = {
    "Home": "",
    "Review": "review/",
    "Transcripts": "transcripts/",
    "Checks": "checks/",
    "Speakers": "speakers/",
    "People": "people/",
    "Pool": "pool/",
    "Sources": "sources/",
    "Pay": "pay/",
    "Statistics": "statistics/",
    "Releases": "releases/",
    "Settings": "settings/",
    "Log": "log/",
}
REVIEWERS_TABS = {label: COORDINATORS_TABS[label] for label in ("Review", "Transcripts")}
TRANSCRIPT_TABS = {
    "Your work": "transcripts/",
    "Progress": "transcripts/progress/",
    "Hand out": "transcripts/hand-out/",
    "List": "transcripts/list/",
    "Gold sets": "transcripts/gold/",
    "Guidelines": "transcripts/guidelines/",
    "Train": "transcripts/train/",
    "Scores": "scores/",
}
Tabs = list[tuple[str, str, bool]]


@register.simple_tag(takes_context=True)
def console_tabs(context: dict[str, Any]) -> Tabs:
    sees_all = is_coordinator(context["request"].user, context["campaign"])
    tabs = COORDINATORS_TABS if sees_all else REVIEWERS_TABS
    return _tabs(context, tabs, scores="transcripts")


@register.simple_tag(takes_context=True)
def transcript_tabs(context: dict[str, Any]) -> Tabs:
    sees_all = is_coordinator(context["request"].user, context["campaign"])
    return _tabs(context, TRANSCRIPT_TABS if sees_all else {})


def _tabs(context: dict[str, Any], tabs: dict[str, str], **under: str) -> Tabs:
    """Return (label, address, is current) for each tab.

    The current tab is the longest that the address begins with, and Home matches only itself.
    `under` puts a section that has no tab under another's.
    """
    root = f"/console/{context['campaign'].slug}/"
    first, slash, rest = context["request"].path.removeprefix(root).partition("/")
    here = under.get(first, first) + slash + rest
    begun = [path for path in tabs.values() if (here.startswith(path) if path else not here)]
    current = max(begun, key=len, default=None)
    return [(label, root + path, path == current) for label, path in tabs.items()]
