import pytest

from tests.making import make_campaign, make_staff
from tests.payouts.paying import set_rates


@pytest.fixture
def campaign(db):
    campaign = make_campaign()
    set_rates(campaign)
    return campaign


@pytest.fixture
def coordinator(campaign):
    return make_staff(campaign, "coordinator")
