import pytest

from tests.support.factories import make_staff


@pytest.fixture
def coordinator(client, campaign):
    user = make_staff(campaign, "coordinator")
    client.force_login(user)
    return user
