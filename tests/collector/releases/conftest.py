import pytest

from tests.support.factories import make_campaign
from tests.support.releases import licensed, make_speaker


@pytest.fixture
def campaign(db):
    return licensed(make_campaign(size=1))


@pytest.fixture
def speaker(campaign):
    return make_speaker(campaign)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "corpus"
