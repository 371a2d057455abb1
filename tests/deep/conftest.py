import pytest

from collector.checks import deep_lane
from tests.making import make_staff
from tests.qc.models import sentence_model, voice_models, whisper_model


@pytest.fixture(autouse=True)
def no_remembered_outage():
    deep_lane._unavailable.clear()


@pytest.fixture
def models(settings, vad):
    voice_models()
    sentence_model()
    settings.WHISPER_MODEL = whisper_model()


@pytest.fixture
def coordinator(client, campaign):
    user = make_staff(campaign, "coordinator")
    client.force_login(user)
    return user
