import pytest

from collector.campaigns.models import Speaker
from collector.core.refusals import Refusal
from collector.recordings.credit import settle_speaker
from collector.recordings.decisions import decide
from tests.support.factories import App, make_staff, measured


@pytest.fixture
def reviewer(campaign):
    return make_staff(campaign, "reviewer")


def test_of_two_takes_of_a_stimulus_the_longer_earns(app, campaign, reviewer):
    stimulus = app.offered()[0]
    shorter, longer = measured(app.speaker, 10, stimulus), measured(app.speaker, 14, stimulus)
    assert app.speaker.credited_ms == 14_000
    assert "twice" in app.take(shorter)["message"]
    decide(campaign, [longer], reviewer, "reject", "off_topic")
    assert app.speaker.credited_ms == 10_000
    assert app.take(longer)["message"] == "It was not about the picture or question"


def test_the_latest_decision_stands_and_all_are_kept(app, campaign, reviewer):
    held = measured(app.speaker, 300, holds="late")
    assert (held.status, app.speaker.qualified_at) == ("held", None)
    decide(campaign, [held], reviewer, "accept")
    assert app.speaker.qualified_at
    decide(campaign, [held], reviewer, "reject", "late")
    assert (app.speaker.credited_ms, app.speaker.qualified_at) == (0, None)
    assert held.decisions.count() == 2


def test_a_rejection_needs_a_reason(app, campaign, reviewer):
    with pytest.raises(Refusal, match="reason"):
        decide(campaign, [measured(app.speaker, 5)], reviewer, "reject")


def test_speakers_keep_the_terms_that_they_joined_under(app, campaign):
    campaign.terms.create(required_s=600)
    newcomer = App(campaign)
    for each in (app, newcomer):
        measured(each.speaker, 300)
    assert [each.get("progress")["qualified"] for each in (app, newcomer)] == [True, False]


def test_merged_speakers_earn_as_one_person(app, campaign):
    twin, stimulus = App(campaign), app.offered()[0]
    measured(app.speaker, 10, stimulus)
    measured(twin.speaker, 20, stimulus)
    measured(twin.speaker, 5)
    Speaker.objects.filter(uuid=twin.id).update(merged_into=app.speaker)
    settle_speaker(twin.speaker)
    assert (app.speaker.credited_ms, twin.speaker.credited_ms) == (25_000, 0)
    assert twin.get("progress")["credited_s"] == 25
