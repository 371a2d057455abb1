from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from collector.campaigns.models import Speaker
from collector.recordings import credit
from collector.recordings.merges import merge
from tests.support.factories import App, make_campaign, make_staff, make_team, measured
from tests.support.signed_in import API, PEOPLE, invite, signed_in


@pytest.fixture
def campaign(db):
    return make_campaign()


@pytest.fixture
def coordinator(campaign):
    return signed_in(make_staff(campaign, "coordinator"))


def join(team, name="Sample speaker"):
    return App(team.campaign, invite=team.code, name=name).speaker


def paths(team):
    return f"/console/trial/team/{team.pk}/", f"{API}/teams/{team.pk}/progress"


def mark(speaker, field):
    Speaker.objects.filter(pk=speaker.pk).update(**{field: timezone.now()})


def go_quiet(speaker):
    measured(speaker, 100)
    speaker.recordings.update(received_at=timezone.now() - timedelta(days=5))


STORIES = {
    "not_started": lambda speaker: None,
    "recording": lambda speaker: measured(speaker, 100),
    "qualified": lambda speaker: measured(speaker, 300),
    "quiet": go_quiet,
    "in_review": lambda speaker: measured(speaker, 300, holds="same_voice"),
    "some_in_review": lambda speaker: measured(speaker, 10, holds="duplicate"),
    "no_speech": lambda speaker: measured(speaker, 0.2, holds="too_short"),
    "ran_out": lambda speaker: mark(speaker, "ran_out_at"),
    "unavailable": lambda speaker: mark(speaker, "paused_at"),
    "consent": lambda speaker: speaker.campaign.consent_versions.create(version=2, text="New."),
}


@pytest.mark.parametrize("state", STORIES)
def test_each_speaker_has_a_reason_and_where_it_helps_a_reminder(team, volunteer, state):
    STORIES[state](join(team))
    [member] = volunteer.get(paths(team)[1]).json()["speakers"]
    assert member["state"] == state
    helps = state not in {"qualified", "in_review", "unavailable"}
    assert member["reminder"].endswith(f"/c/trial/?invite={team.code}") == helps
    assert member["reason"] in volunteer.get(paths(team)[0]).text


@pytest.mark.parametrize(
    ("reading_s", "state"), [(0, "some_in_review"), (200, "some_in_review"), (300, "in_review")]
)
def test_held_sentences_are_enough_only_as_far_as_reading_counts(
    campaign, team, volunteer, reading_s, state
):
    campaign.terms.update(reading_s=reading_s)
    speaker = join(team)
    measured(speaker, 100)
    measured(speaker, 300, holds="late")
    speaker.recordings.update(is_read=True)
    credit.settle_speaker(speaker)
    [member] = volunteer.get(paths(team)[1]).json()["speakers"]
    assert member["state"] == state


def test_merged_speakers_count_once(campaign, team, volunteer, coordinator):
    campaign.terms.update(volunteer_fee=20)
    first, second = join(team), join(team)
    for speaker in (first, second):
        measured(speaker, 300)
    merge(second, first)
    progress = volunteer.get(paths(team)[1]).json()
    assert [member["credited_s"] for member in progress["speakers"]] == [600]
    assert progress["earnings"]["earned"] == "20.00"
    assert "1 of 45 qualified" in volunteer.get(paths(team)[0]).text
    assert "1 of 45 qualified" in coordinator.get(PEOPLE).text


def test_nothing_private_shows(team, volunteer):
    speaker = join(team)
    takes = [measured(speaker, 10, holds=flag) for flag in ("same_voice", "gender_mismatch")]
    private = ["same_voice", "same voice", "gender", "female", "birth", "konkani", "audio"]
    for path in paths(team):
        text = volunteer.get(path).text.lower()
        assert "sample speaker" in text
        ids = [str(each.uuid) for each in (speaker, *takes)]
        assert [word for word in private + ids if word in text] == []


def test_only_its_volunteer_and_coordinators_see_a_team(campaign, team, volunteer, coordinator):
    rival = make_team(campaign, "South", make_staff(campaign, "volunteer")).volunteer
    others = [signed_in(rival), signed_in(make_staff(campaign, "reviewer")), signed_in()]
    for path in paths(team):
        answers = [client.get(path).status_code for client in (volunteer, coordinator, *others)]
        assert answers == [200, 200, 404, 404, 404]
    assert [each["id"] for each in volunteer.get(f"{API}/teams").json()["results"]] == [team.pk]
    assert volunteer.get(PEOPLE).status_code == 404
    assert coordinator.get(paths(team)[1]).json()["pay_link"] is None


def test_queries_do_not_grow_with_people(campaign, team, coordinator):
    def queries(more):
        for number in more:
            measured(join(team), 100 * number, holds="duplicate" if number % 2 else None)
            make_team(campaign, volunteer=make_staff(campaign, "volunteer"))
            make_staff(campaign, "reviewer")
            invite(coordinator, name=f"Sample {number}")
        lists = [f"{API}/{name}" for name in ("teams", "roles", "invitations")]
        with CaptureQueriesContext(connection) as made:
            for path in (PEOPLE, *paths(team), *lists):
                assert coordinator.get(path).status_code == 200
        return len(made)

    assert queries([4]) == queries([1, 2, 3, 6])


def test_a_hesitant_speaker_is_not_said_to_be_inaudible(team, volunteer):
    take = measured(join(team), 10)
    take.flags.create(name="mostly_silent", holds=False)
    for status, state in (("accepted", "recording"), ("rejected", "not_counted")):
        take.status = status
        take.save()
        assert volunteer.get(paths(team)[1]).json()["speakers"][0]["state"] == state
