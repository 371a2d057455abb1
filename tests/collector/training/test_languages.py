"""Each language has its own recogniser and models, and all share one set of splits."""

import pytest
from django.urls import reverse

from collector.checks import deep_lane
from collector.core.refusals import Refusal
from collector.recognisers import catalogue, choosing
from collector.training import forecasts, lifecycle, speakers
from collector.transcripts.scoring import systems
from collector.transcripts.scoring.references import Basis
from tests.collector.training.test_speakers import transcribed
from tests.support.factories import make_campaign, make_staff, run_jobs
from tests.support.releases import licensed, make_speaker, make_take
from tests.support.transcripts import assign

PAGE = "/console/trial/transcripts/train/"


@pytest.fixture
def campaign(db, client):
    made = licensed(make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"}))
    client.force_login(make_staff(made, "coordinator"))
    return made


def test_a_take_is_drafted_in_its_own_language_by_that_languages_recogniser(campaign):
    hindi, bengali = (make_take(make_speaker(campaign, language=code)) for code in ("hi", "bn"))
    campaign.trained_models.create(number=1, language="bn", state="ready")
    for _twice in range(2):
        choosing.store(campaign, None, "trained-1", campaign.languages.get(code="bn"))
    assert campaign.audit.filter(summary__contains="trained-1").count() == 1
    assert [catalogue.for_recording(it) for it in (hindi, bengali)] == [
        catalogue.default_whisper(),
        "trained-1",
    ]
    assert [deep_lane._plan_for(it).language for it in (hindi, bengali)] == ["hi", "bn"]
    for language in (None, campaign.first_language):
        with pytest.raises(Refusal, match="cannot write Hindi"):
            choosing.check(campaign, "trained-1", language)


def test_the_step_refuses_a_model_that_cannot_run_and_saves_nothing(campaign, client):
    campaign.trained_models.create(number=1, language="bn", state="ready")
    step, good = reverse("step-checks", args=["trial"]), {"recogniser_bn": "trained-1"}
    page = client.post(step, good | {"recogniser_hi": "trained-2", "voice_model": "no.onnx"}).text
    assert "has no model trained-2" in page
    assert "no such speaker model" in page
    assert "trained-1" not in catalogue.in_use(campaign).values()
    assert client.post(step, good).status_code == 302
    assert catalogue.in_use(campaign)["bn"] == "trained-1"


def test_using_a_model_changes_only_its_own_language(campaign):
    model = campaign.trained_models.create(number=1, language="bn", state="ready")
    lifecycle.use(model, None)
    assert catalogue.in_use(campaign) == {"hi": catalogue.default_whisper(), "bn": "trained-1"}
    with pytest.raises(Refusal, match="in use"):
        lifecycle.delete(model, None)


def test_a_gold_speaker_of_one_language_is_not_learnt_in_another(campaign):
    gold = transcribed(campaign)
    campaign.gold_sets.create(name="g", seed=1, size=1, by=[], minimum=0).clips.create(
        recording=gold
    )
    twin, other = (transcribed(campaign, language="bn") for _ in range(2))
    twin.speaker.merged_into = gold.speaker
    twin.speaker.save()
    transcribed(campaign)
    speakers.fix_splits(campaign, "bn")
    assert list(speakers.to_learn(campaign, "bn")) == [other]
    assert list(speakers.to_score(campaign, "bn")) == [twin]


def test_the_page_trains_the_language_that_it_shows(campaign, client):
    transcribed(campaign, language="bn")
    assert lifecycle.NOTHING_TO_LEARN in client.get(PAGE).text
    assert "1 recording by 1 speaker" in client.get(PAGE, {"language": "bn"}).text
    assert "Give one of these languages" in client.post(PAGE, follow=True).text
    client.post(PAGE, {"language": "bn"})
    assert campaign.trained_models.get().language == "bn"
    assert "training in" in client.get(PAGE, {"language": "hi"}).text


def test_a_large_campaign_is_divided_in_the_background(campaign, client, monkeypatch):
    monkeypatch.setattr(forecasts, "DIVIDED_AT_ONCE", 0)
    monkeypatch.setattr(forecasts, "STALE_AFTER_S", 10**12)
    transcribed(campaign)
    assert "counted in the background" in client.get(PAGE).text
    run_jobs()
    assert forecasts.current(campaign, "hi") == (speakers.divide(campaign, "hi").sizes(), False)
    campaign.releases.create(number=1)
    assert "Counting again" in client.get(PAGE).text


def test_a_trained_model_is_scored_on_its_own_language(campaign):
    campaign.trained_models.create(number=1, language="bn", state="ready")
    boss = make_staff(campaign, "coordinator")
    for code in ("hi", "bn"):
        take = make_take(make_speaker(campaign, language=code))
        assign(take, boss)
    campaign.transcripts.update(state="verified")
    with pytest.raises(Refusal, match="score on that one"):
        systems.add_model(Basis(campaign), boss, "trained-1")
    systems.add_model(Basis(campaign, language="bn"), boss, "trained-1")
    [clip] = systems.untranscribed(campaign.systems.get(name="trained-1 on bn"))
    assert clip.recording == take.pk
