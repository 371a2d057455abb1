from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from collector.campaigns.capacity import committed_budget
from tests.support.factories import PROFILE, App, make_team, measured


def join(**changes):
    return APIClient().post("/api/v1/campaigns/trial/speakers", PROFILE | changes, format="json")


def a_week_passes(campaign):
    campaign.speakers.update(joined_at=timezone.now() - timedelta(days=8))


def test_newcomers_are_told_when_the_budget_is_spoken_for(client, campaign):
    campaign.terms.update(
        qualifying_pay=100, extra_minute_pay=5, extra_pay_cap=20, volunteer_fee=10, team_bonus=50
    )
    campaign.budget = 400
    campaign.save()
    finisher = App(campaign, invite=make_team(campaign).code)
    App(campaign)
    assert committed_budget(campaign) == 50 + 130 + 120
    assert join().json()["code"] == "full"
    assert "not taking new speakers" in client.get("/c/trial/").text

    measured(finisher.speaker, 300)
    a_week_passes(campaign)
    assert committed_budget(campaign) == 50 + 130
    assert join().status_code == 201


@pytest.mark.parametrize(
    ("key", "value", "other"),
    [
        ("gender", "female", {"gender": "male"}),
        ("home_state", "goa", {"answers": PROFILE["answers"] | {"home_state": "assam"}}),
    ],
)
def test_a_full_quota_turns_away_only_its_own_group(campaign, key, value, other):
    campaign.quotas = [{"key": key, "value": value, "speakers": 2}]
    campaign.save()
    assert [join().status_code for _ in range(3)] == [201, 201, 403]
    assert join(**other).status_code == 201
    assert campaign.speakers.count() == 3
