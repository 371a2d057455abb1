"""Lists the tabs of the staff pages, grouped by the work, as far as a user's role opens them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import template

from accounts.models import User
from collector.campaigns.models import Campaign, Role
from collector.campaigns.roles import is_coordinator

register = template.Library()


@dataclass(frozen=True)
class Page:
    """A page with a tab. Its address starts at the campaign's, and pages below it share the tab."""

    label: str
    address: str
    for_reviewers: bool = False
    only_if: Callable[[Campaign, User], bool] | None = None

    @property
    def path(self) -> str:
        return self.address.partition("?")[0]


def _pays_staff(campaign: Campaign, _user: User) -> bool:
    return campaign.pays_staff or campaign.staff.filter(tallies__rate__gt=0).exists()


def _pays_this_user(campaign: Campaign, user: User) -> bool:
    if campaign.pays_staff and campaign.roles.filter(user=user, kind=Role.Kind.REVIEWER).exists():
        return True
    return campaign.staff.filter(user=user, tallies__rate__gt=0).exists()


# A group's tab leads to the first of its pages that the user may see.
GROUPS = {
    "Home": [Page("Home", "")],
    "Collect": [
        Page("Speakers", "speakers/"),
        Page("Coverage", "coverage/"),
        Page("Pool", "pool/"),
        Page("People", "people/"),
        Page("Sources", "sources/"),
    ],
    "Check": [
        Page("Queue", "review/", for_reviewers=True),
        Page("List", "review/list/?status=held", for_reviewers=True),
        Page("Before pay", "review/listen/", for_reviewers=True),
        Page("Checks", "checks/"),
        Page("Agreement", "review/agreement/"),
    ],
    "Pay": [
        Page("Overview", "pay/"),
        Page("Volunteers’ fees", "pay/volunteers/"),
        Page("Staff pay", "pay/staff/", only_if=_pays_staff),
        Page("Ledger", "pay/ledger/"),
        Page("Closing", "pay/closing/"),
        Page("Your pay", "my-pay/", for_reviewers=True, only_if=_pays_this_user),
    ],
    "Transcribe": [
        Page("Your work", "transcripts/", for_reviewers=True),
        Page("Progress", "transcripts/progress/"),
        Page("Hand out", "transcripts/hand-out/"),
        Page("List", "transcripts/list/"),
        Page("Gold sets", "transcripts/gold/"),
        Page("Guidelines", "transcripts/guidelines/"),
        Page("Train", "transcripts/train/"),
        Page("Scores", "scores/"),
    ],
    "Publish": [
        Page("Releases", "releases/"),
        Page("Statistics", "statistics/"),
    ],
    "Settings": [
        Page("Campaign", "settings/"),  # The steps, which have a list of their own.
    ],
    "Log": [Page("Log", "log/")],
}
# Pages with no tab of their own, and the page that they stand under.
UNDER = {"team/": "people/", "recordings/": "review/list/"}


@dataclass(frozen=True)
class Tab:
    label: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Navigation:
    """The row of groups, and the row of the current group's pages if it has several."""

    groups: list[Tab]
    pages: list[Tab]


@register.simple_tag(takes_context=True)
def navigation(context: dict[str, Any]) -> Navigation:
    campaign, request = context["campaign"], context["request"]
    root, sees_all = f"/console/{campaign.slug}/", is_coordinator(request.user, campaign)
    here = _current_page(request.path.removeprefix(root))
    groups, second_row = [], []
    for group, pages in GROUPS.items():
        tabs = [
            Tab(page.label, root + page.address, page == here)
            for page in pages
            if (sees_all or page.for_reviewers)
            and (not page.only_if or page.only_if(campaign, request.user))
        ]
        is_current = any(tab.is_current for tab in tabs)
        if tabs:
            groups.append(Tab(group, tabs[0].url, is_current))
        if is_current and len(tabs) > 1:
            second_row = tabs
    return Navigation(groups, second_row)


def _current_page(here: str) -> Page | None:
    """Return the page with the longest path that this one begins with. Home matches only itself."""
    here = next((path for start, path in UNDER.items() if here.startswith(start)), here)
    pages = (page for group in GROUPS.values() for page in group)
    begun = [page for page in pages if (here.startswith(page.path) if page.path else not here)]
    return max(begun, key=lambda page: len(page.path), default=None)
