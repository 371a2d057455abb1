"""Creates the campaign that `batao serve --demo` opens."""

from django.utils.translation import gettext_noop as _

from collector.campaigns.configuration import create_campaign
from collector.campaigns.models import Campaign
from collector.campaigns.pool import add_pool
from stimuli.starter import install_starter_pool

CONSENT = _(
    "This is a demonstration. Your recordings and answers are stored on the computer that runs "
    "it, where its coordinator can hear and read them. Nobody is paid. "
    "You can stop at any time."
)


def open_demo() -> Campaign:
    campaign = Campaign.objects.filter(slug="demo").first() or create_campaign(
        "demo",
        "Batao demo",
        {
            "text": CONSENT,
            "allows_voice_comparison": True,
            "allows_gender_check": True,
            "release_licence": "Demonstration use only",
        },
        state=Campaign.State.OPEN,
    )
    add_pool(campaign, install_starter_pool())
    return campaign
