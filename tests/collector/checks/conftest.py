import pytest

from collector.checks import deep_lane
from tests.support.factories import make_staff


@pytest.fixture(autouse=True)
def no_remembered_outage():
    deep_lane._unavailable.clear()


@pytest.fixture
def coordinator(client, campaign):
    user = make_staff(campaign, "coordinator")
    client.force_login(user)
    return user
