"""Creates the campaign that `batao serve --demo` opens."""

from collector.campaigns.configuration import create_campaign
from collector.campaigns.default_texts import DEMO_CONSENT, DEMO_LICENCE, DEMO_NAME
from collector.campaigns.models import Campaign
from collector.campaigns.pool import add_pool
from stimuli.starter import install_starter_pool


def open_demo() -> Campaign:
    campaign = Campaign.objects.filter(slug="demo").first() or create_campaign(
        "demo",
        DEMO_NAME,
        {
            "text": DEMO_CONSENT,
            "allows_voice_comparison": True,
            "allows_gender_check": True,
            "release_licence": DEMO_LICENCE,
        },
        state=Campaign.State.OPEN,
    )
    add_pool(campaign, install_starter_pool())
    return campaign
