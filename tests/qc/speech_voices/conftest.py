import pytest

from tests.qc.models import vad_model
from tests.qc.speech_voices.needs import voice_models


@pytest.fixture(scope="session")
def models():
    vad_model()
    voice_models()
