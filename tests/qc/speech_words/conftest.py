import pytest

from tests.qc.models import sentence_model, whisper_model


@pytest.fixture(scope="session")
def whisper(vad):
    return whisper_model()


@pytest.fixture(scope="session")
def sentences():
    sentence_model()
