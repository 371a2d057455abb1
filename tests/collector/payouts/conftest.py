import pytest

from tests.support.factories import make_campaign, make_staff
from tests.support.pay import set_rates


@pytest.fixture
def campaign(db):
    campaign = make_campaign(size=3)
    set_rates(campaign)
    return campaign


@pytest.fixture
def coordinator(campaign):
    return make_staff(campaign, "coordinator")


@pytest.fixture
def console(client, coordinator):
    client.force_login(coordinator)
    return client
