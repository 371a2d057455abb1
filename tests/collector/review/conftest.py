import pytest

from tests.collector.review.desk import Desk


@pytest.fixture
def campaign(campaign):
    """Nothing is sampled unless a test asks."""
    campaign.spot_check_percent = campaign.second_review_percent = 0
    campaign.save()
    return campaign


@pytest.fixture
def desk(campaign):
    return Desk(campaign)


@pytest.fixture
def other(campaign):
    return Desk(campaign)
