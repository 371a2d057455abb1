import re

import pytest

from collector.campaigns.rate_settings import set_rates
from collector.campaigns.templatetags.tabs import GROUPS
from tests.support.factories import make_staff

ROOT = "/console/trial/"


def rows(page):
    """Each row of tabs: its labels, with a star on the current one."""
    return [
        [
            label + "*" * ("aria-current" in more)
            for more, label in re.findall(r"<a (.*?)>(.*?)</a>", row)
        ]
        for row in re.findall(r'<nav class="(?:tabs|switch pages)".*?</nav>', page.text, re.S)
    ]


def test_each_page_opens_under_its_own_group_and_tab(client, campaign, coordinator):
    set_rates(campaign, None, decision_pay=1)
    campaign.roles.create(user=coordinator, kind="reviewer")
    for group, pages in GROUPS.items():
        for page in pages:
            shown = rows(client.get(ROOT + page.address))
            current = [label for row in shown for label in row if label.endswith("*")]
            assert current == [f"{group}*", f"{page.label}*"][: len(shown)], page


def test_the_groups_are_the_work(client, coordinator):
    assert rows(client.get(ROOT)) == [
        ["Home*", "Collect", "Check", "Pay", "Transcribe", "Publish", "Settings", "Log"]
    ]


@pytest.mark.parametrize("address", ["review/", "transcripts/"])
def test_a_reviewer_is_offered_only_what_opens(client, campaign, address):
    client.force_login(make_staff(campaign, "reviewer"))
    tabs = "".join(re.findall(r"<nav .*?</nav>", client.get(ROOT + address).text, re.S))
    links = set(re.findall(r'href="(.*?)"', tabs))
    assert {ROOT + "review/", ROOT + "transcripts/"} <= links
    assert {client.get(link).status_code for link in links} == {200}
