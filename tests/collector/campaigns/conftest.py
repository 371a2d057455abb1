import pytest

from tests.support.factories import make_staff, make_team
from tests.support.signed_in import signed_in


@pytest.fixture
def coordinator(campaign):
    return signed_in(make_staff(campaign, "coordinator"))


@pytest.fixture
def team(campaign):
    return make_team(campaign, volunteer=make_staff(campaign, "volunteer"))


@pytest.fixture
def volunteer(team):
    return signed_in(team.volunteer)
