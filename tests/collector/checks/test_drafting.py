"""Which recogniser drafts a take, and what becomes of words that cannot be the speaker's."""

from unittest import mock

import pytest
from django.db import transaction
from django.urls import reverse

from collector.checks import deep_lane, drafting, scheduling
from collector.checks.models import Draft, Embedding
from collector.core.refusals import Outage
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recognisers import catalogue
from collector.recordings.models import SpeakerChecks
from collector.recordings.speaker_flags import flagged_speakers
from qc.audio.samples import Clip
from qc.speech.pipeline import ModelOutputs
from qc.speech.transcript import Transcript
from qc.weights import ModelUnavailable
from tests.support.factories import make_campaign, make_staff, run_jobs, set_language
from tests.support.releases import make_speaker, make_take

WHISPER = "openai/whisper-small"
ENGLISH = Transcript("", [], "en", 0, WHISPER)


def checked(take, text="", fault="", spoken=None, probability=1.0):
    heard = Transcript(text, [], "en", probability, WHISPER, fault=fault)
    result = deep_lane._build_result(take, ModelOutputs(heard, None, None, None, spoken))
    with transaction.atomic():
        deep_lane._store(take, result)


def flags(take):
    return {flag.name for flag in take.flags.all()}


def test_words_that_were_thrown_away_are_not_stored_or_judged(campaign):
    picture = campaign.pool.first().stimulus
    new = make_take(make_speaker(campaign), 9, stimulus=picture)
    old = make_take(make_speaker(campaign), 9, text="an earlier draft")
    for take in (new, old):
        checked(take, fault="wrong_script")
    assert list(Draft.objects.values_list("text", flat=True)) == ["an earlier draft"]
    assert flags(new) == set()


def test_a_recogniser_that_keeps_failing_is_stopped_and_home_says_what_to_do(campaign, client):
    client.force_login(boss := make_staff(campaign, "coordinator"))
    few = [make_speaker(campaign) for _ in range(2)]
    for speaker in few * 10:
        checked(take := make_take(speaker), fault="loop")
    assert deep_lane._plan_for(take).words
    assert "cannot write" not in client.get("/console/trial/").text

    for _ in range(2):
        checked(take := make_take(make_speaker(campaign)), fault="wrong_script")
    plan = deep_lane._plan_for(take)
    assert (plan.words, plan.language_model) == (False, WHISPER)
    home = client.get("/console/trial/").text
    assert "cannot write English" in home
    assert "/console/trial/transcripts/train/" in home

    scheduling.request_recheck(campaign, boss)
    assert deep_lane._plan_for(take).words


@pytest.mark.parametrize(
    "heard", [{"probability": 0}, {"probability": None, "spoken": ENGLISH}], ids=["own", "other"]
)
def test_takes_in_another_language_do_not_count_against_the_recogniser(campaign, heard):
    set_language(campaign, "hi")
    for _ in range(12):
        checked(take := make_take(make_speaker(campaign), 9), fault="wrong_script", **heard)
    assert flags(take) == {"wrong_language"}
    assert deep_lane._plan_for(take).words


def test_whisper_still_checks_the_language_for_a_recogniser_that_cannot(campaign):
    set_language(campaign, "hi")
    campaign.recogniser = "transformers:lab/model"
    take = make_take(make_speaker(campaign), 9)
    assert deep_lane._plan_for(take).language_model == WHISPER
    for probability, expected in [(0.01, {"wrong_language"}), (0.9, set())]:
        checked(take, "कुछ", spoken=Transcript("", [], "en", probability, WHISPER), probability=None)
        assert flags(take) == expected


def test_another_systems_draft_outlasts_a_check_that_was_under_way_or_comes_later(campaign):
    take = make_take(make_speaker(campaign), 9)
    heard = Transcript("whisper's words", [], "en", 1.0, WHISPER)
    under_way = deep_lane._build_result(take, ModelOutputs(heard, None, None, None))
    assert drafting.store_draft(take, Transcript("their words", [], None, None, "theirs"))
    with transaction.atomic():
        deep_lane._store(take, under_way)
    assert not deep_lane._plan_for(take).words
    checked(take, "whisper's words")
    assert Draft.objects.values_list("model", "text").get() == ("theirs", "their words")


def test_only_takes_whose_consent_allows_it_go_to_a_server(campaign):
    campaign.recogniser = "server"
    earlier = make_take(make_speaker(campaign))
    campaign.consent_versions.create(version=2, allows_transcription_server=True)
    later = make_take(earlier.speaker)
    assert [deep_lane._plan_for(take).recogniser for take in (earlier, later)] == [
        WHISPER,
        "server",
    ]

    clips = [Clip(None, []), Clip(None, [])]
    answer = [Transcript("words", [], None, None, "x")]
    with mock.patch("qc.speech.transcription.transcribe", return_value=answer) as sent:
        drafts = catalogue.transcribe(campaign, "server", [earlier, later], clips, int)
    assert sent.call_args.args[0] == clips[1:]
    assert [draft and draft.model for draft in drafts] == [None, "server"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("trained-7", "has no model trained-7"),
        ("whisper small", "neither a folder nor a hub name"),
        ("server", "BATAO_TRANSCRIPTION_URL"),
        ("a\0b", "control characters"),
        ("~nobody-at-all/" + "x" * 180, "Cannot use"),
    ],
)
def test_a_recogniser_is_checked_when_it_is_saved(campaign, client, name, cause):
    client.force_login(make_staff(campaign, "coordinator"))
    page = client.post(reverse("step-checks", args=["trial"]), {"recogniser": name})
    assert cause in page.text
    campaign.refresh_from_db()
    assert campaign.recogniser == ""


def test_stored_drafts_in_the_wrong_script_go_with_their_flags(campaign):
    set_language(campaign, "ml")
    speaker = make_speaker(campaign)
    wrong, right = (make_take(speaker, 3, text=text) for text in ("यह गलत लिपि है", "ഇത് ശരിയാണ്"))
    for take in (wrong, right):
        take.flags.create(name="off_topic", evidence={}, holds=False)
    queue.enqueue("screen_drafts", campaign.pk)
    run_jobs()
    assert [draft.pk for draft in Draft.objects.all()] == [right.pk]
    assert (flags(wrong), flags(right)) == (set(), {"off_topic"})


@pytest.mark.parametrize("draft", [Transcript("", [], "bn", None, WHISPER, fault="loop"), None])
def test_correcting_the_language_and_checking_again_clears_what_the_wrong_one_left(campaign, draft):
    take = make_take(make_speaker(campaign), 9, text="whisper's English for an Odia take")
    for name in ("wrong_language", "off_topic"):
        take.flags.create(name=name, evidence={}, holds=False)
    set_language(campaign, "or")
    take.refresh_from_db()
    with transaction.atomic():
        deep_lane._store(take, deep_lane._build_result(take, ModelOutputs(draft, None, None, None)))
    assert (flags(take), Draft.objects.exists()) == (set(), False)


def test_a_draft_that_arrives_during_the_check_does_not_hide_another_language(campaign):
    set_language(campaign, "hi")
    take = make_take(make_speaker(campaign), 9)
    drafting.store_draft(take, Transcript("कुछ", [], None, None, "theirs"))
    checked(take, fault="wrong_script", probability=0)
    assert flags(take) == {"wrong_language"}


def test_a_new_draft_updates_a_speakers_flags_and_leaves_their_checks_finished(campaign):
    take = make_take(speaker := make_speaker(campaign), 9, credited_ms=7000)
    state = SpeakerChecks.objects.create(speaker=speaker, campaign=campaign, stage="done")
    Embedding.objects.create(recording=take, model="voices", vector=b"\0\0\x80?" * 4)
    drafting.store_draft(take, Transcript("red apples grow here " * 6, [], None, None, "theirs"))
    state.refresh_from_db()
    assert (state.stage, list(flagged_speakers(campaign))) == ("done", [speaker.pk])


def test_judging_another_systems_draft_waits_for_a_missing_model(campaign):
    take = make_take(make_speaker(campaign), 9)
    with (
        mock.patch("collector.checks.topics.judge", side_effect=ModelUnavailable("No network.")),
        pytest.raises(Outage, match="No network"),
    ):
        drafting.store_draft(take, Transcript("their words", [], None, None, "theirs"))


def test_one_campaigns_missing_model_or_a_second_job_leaves_no_other_redraft_undone(campaign):
    broken = make_campaign("broken", recogniser="trained-9")
    takes = [make_take(make_speaker(each)) for each in (broken, campaign)]
    for take, version in [(takes[0], 1), (takes[1], 1), (takes[1], 2)]:
        queue.enqueue("redraft", take.pk, version=version)
    answer = [Transcript("new words", [], None, None, "x")]
    with mock.patch("qc.speech.transcription.transcribe", return_value=answer):
        run_jobs(["deep"])
    assert Draft.objects.values_list("pk", "text").get() == (takes[1].pk, "new words")
    jobs = Job.objects.filter(kind="redraft").order_by("pk")
    assert [job.state for job in jobs] == ["waiting", "done", "done"]
