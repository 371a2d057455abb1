"""What the deep lane's findings do to pay. The findings here are given, not heard."""

import numpy as np
import pytest

from collector.checks import scheduling, voices
from collector.checks.models import Embedding
from collector.checks.voices import summarise
from collector.recordings import credit, speaker_actions
from collector.recordings.decisions import decide, undo
from collector.recordings.models import SpeakerChecks
from qc.speech.voices import DEFAULT_MODEL
from tests.support.factories import make_team, measured, run_jobs
from tests.support.pay import confirmed, give_details, make_speaker, set_rates, waits_for

pytestmark = pytest.mark.usefixtures("coordinator")
WAITING = "/console/trial/pay/waiting"


@pytest.fixture(autouse=True)
def paid(campaign):
    set_rates(campaign)


def heard(speaker, *takes):
    """Each take is its voiced seconds, then its flags."""
    SpeakerChecks.objects.get_or_create(speaker=speaker, campaign=speaker.campaign)
    for seconds, *names in takes:
        recording = measured(speaker, seconds)
        for name in names:
            recording.flags.create(name=name, holds=False)
    summarise(speaker)
    return speaker


@pytest.mark.parametrize(
    ("takes", "reasons"),
    [
        ([(200, "off_topic"), (40,), (40,), (40,)], ["speech"]),
        ([(100, "repetitive"), (100, "wrong_language"), (150,)], ["speech"]),
        ([(40, "off_topic", "repetitive"), (40, "voice_changed"), (250,)], []),
        ([(300, "gender_mismatch")], []),
    ],
)
def test_pay_waits_only_when_most_speech_is_in_doubt(campaign, takes, reasons):
    speaker = heard(make_speaker(campaign, 0), *takes)
    assert waits_for(speaker) == reasons
    assert speaker.credited_ms == sum(take[0] for take in takes) * 1000


def test_allowing_lasts_until_much_more_is_flagged(client, campaign):
    team = make_team(campaign)
    give_details(team)
    speaker = heard(make_speaker(campaign, 0, team), (300, "off_topic"))
    assert waits_for(team) == ["fees"]
    assert "Off topic: 1 of 1 takes, 100%" in client.get(f"{WAITING}/speech/").text
    client.post(f"{WAITING}/speech/", {"speaker": speaker.uuid})
    assert waits_for(heard(speaker, (20, "off_topic"))) == waits_for(team) == []
    assert waits_for(heard(speaker, (60, "off_topic"))) == ["speech"]
    campaign.checks_off = ["off_topic"]
    campaign.save()
    assert waits_for(speaker) == []


def test_unfinished_checks_wait_unless_overruled_and_a_new_take_waits_again(client, campaign):
    speaker = make_speaker(campaign)
    scheduling.request_deep_checks(list(speaker.recordings.all()))
    assert waits_for(speaker) == ["deep"]
    client.post(f"{WAITING}/deep/", {"speaker": speaker.uuid})
    assert waits_for(speaker) == []
    scheduling.request_deep_checks([measured(speaker, 60)])
    assert waits_for(speaker) == ["deep"]


@pytest.fixture
def trio(campaign):
    speakers = [make_speaker(campaign) for _ in range(3)]
    for first, second in (speakers[:2], speakers[1:]):
        campaign.voice_matches.create(first=first, second=second, score=0.8)
    return speakers


def answer(client, action, speakers):
    form = {"action": action, "speaker": [speaker.pk for speaker in speakers]}
    return confirmed(client, "/console/trial/checks/voices", form)


def test_one_of_a_group_is_dismissed_and_the_rest_merged(client, campaign, trio):
    assert [waits_for(speaker) for speaker in trio] == [["voice"]] * 3
    answer(client, "dismiss", trio[2:])
    assert [waits_for(speaker) for speaker in trio] == [["voice"], ["voice"], []]
    assert "has changed" in answer(client, "refuse", trio).text
    assert not answer(client, "merge", trio[:2]).context["groups"]
    assert (waits_for(trio[0]), trio[0].credited_ms) == ([], 600_000)


def test_the_page_says_that_a_group_waits_and_ticks_nobody(client, trio):
    page = client.get("/console/trial/checks/").text
    assert "1 group of matching voices waits for your decision" in page
    assert ("likeness 80%" in page, "from 0%, as between strangers" in page) == (True, True)
    assert ("nothing waits" in page, " checked" in page) == (False, False)
    assert "nothing waits for your decision" in answer(client, "dismiss", trio).text


def test_refusing_rejects_the_false_speakers_and_frees_the_real_one(client, trio):
    answer(client, "refuse", trio[1:])
    assert [(waits_for(each), each.credited_ms) for each in trio] == [
        ([], 300_000),
        ([], 0),
        ([], 0),
    ]


def voiced_as(voice, speaker, voiced_s=300):
    """Gives a speaker a take in one of a few unlike voices, and compares everyone."""
    take = measured(speaker, voiced_s)
    vector = np.eye(256, dtype="<f4")[voice].tobytes()
    Embedding.objects.create(recording=take, model=DEFAULT_MODEL, vector=vector)
    heard(speaker)
    run_jobs(["deep"])
    return take


def test_a_duplicate_is_no_evidence_of_a_voice_even_when_found_late(campaign, coordinator):
    original, copier = make_speaker(campaign, 0), make_speaker(campaign)
    voiced_as(0, original)
    copy = voiced_as(0, copier, 60)
    assert waits_for(original) == ["voice"]
    copy.flags.create(name="duplicate", holds=True)
    credit.settle([copy])
    voices.leave_out([copy])
    run_jobs(["deep"])
    assert (waits_for(original), waits_for(copier)) == ([], ["copy"])
    decide(campaign, [copy], coordinator, "reject", "duplicate")
    assert (waits_for(original), waits_for(heard(copier))) == ([], [])


def test_a_refused_voice_holds_a_newcomer(campaign, coordinator):
    refused, newcomer = make_speaker(campaign, 0), make_speaker(campaign, 0)
    voiced_as(0, refused)
    speaker_actions.pause_and_reject(refused, "reading", coordinator)
    heard(refused)
    voiced_as(0, newcomer)
    assert waits_for(newcomer) == ["voice"]


def test_takes_that_earn_nothing_do_not_water_down_flagged_speech(campaign):
    speaker = heard(make_speaker(campaign, 0), (300, "repetitive"))
    for _ in range(6):
        measured(speaker, 60, holds="duplicate")
    assert waits_for(heard(speaker)) == ["copy", "speech"]


def test_a_decision_weighs_the_speaker_again_and_leaves_no_allowance(client, campaign, coordinator):
    speaker = heard(make_speaker(campaign, 0), (300,), (400, "off_topic"))
    song = speaker.recordings.last()
    decide(campaign, [song], coordinator, "reject", "off_topic")
    assert waits_for(speaker) == []
    undo(campaign, song, coordinator)
    assert waits_for(speaker) == ["speech"]
    client.post(f"{WAITING}/speech/", {"speaker": speaker.uuid})
    decide(campaign, [song], coordinator, "reject", "off_topic")
    assert waits_for(heard(speaker, (400, "off_topic"))) == ["speech"]
