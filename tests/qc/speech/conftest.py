import pytest

from tests.qc.models import sentence_model, voice_models, whisper_model


@pytest.fixture(scope="session")
def models(vad):
    voice_models()


@pytest.fixture(scope="session")
def whisper(vad):
    return whisper_model()


@pytest.fixture(scope="session")
def sentences():
    sentence_model()
