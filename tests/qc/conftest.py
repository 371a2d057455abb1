import pytest

from tests.qc.models import vad_model


@pytest.fixture(scope="session")
def model():
    vad_model()
