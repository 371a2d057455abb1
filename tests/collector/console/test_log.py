from decimal import Decimal

import pytest

from collector.campaigns import configuration

pytestmark = pytest.mark.usefixtures("coordinator")
LOG = "/console/trial/log/"


def test_the_log_says_what_changed_in_the_words_of_the_pages(client, campaign):
    configuration.change(campaign, None, instructions="Look closely. Speak up. Take your time.")
    configuration.change(
        campaign,
        None,
        instructions="Look closely. Speak softly. Take your time.",
        budget=Decimal("50000.00"),
        invite_only=True,
        checks_off=["transcript"],
    )
    configuration.change_terms(campaign, None, required_s=120)
    configuration.change_consent(campaign, None, allows_gender_check=True, contact="The lab")
    page = client.get(LOG)
    for said in (
        "instructions: added “Speak softly.”, removed “Speak up.”",
        "budget: 0 → 50,000",
        "by invite only: off → on",
        "seconds of speech to qualify: 300 → 120",
        "→ “The lab”",
    ):
        assert said in page.text
    assert not any("_" in entry.summary for entry in page.context["page"])
