import pytest

from collector.review.reviewer import Reviewer
from tests.support.factories import make_staff
from tests.support.releases import licensed, make_speaker, make_take
from tests.support.transcripts import assign


@pytest.fixture
def writer(campaign):
    return make_staff(campaign, "reviewer", "writer@example.org")


@pytest.fixture
def checker(campaign):
    return make_staff(campaign, "reviewer", "checker@example.org")


@pytest.fixture
def boss(campaign):
    return Reviewer(campaign, make_staff(campaign, "coordinator"))


@pytest.fixture
def take(campaign):
    pieces = [[0, 1.5, "a dog runs"], [1.5, 3.02, "call me on five five"]]
    take = make_take(make_speaker(licensed(campaign)), 3, pieces=pieces)
    take.turns.create(model="a/voices", start_s=0, end_s=1.6, label="0")
    take.turns.create(model="a/voices", start_s=1.6, end_s=3, label="1")
    return take


@pytest.fixture
def transcript(take, writer):
    return assign(take, writer)
