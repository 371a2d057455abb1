import pytest

from tests.qc.hub import Hub
from tests.qc.models import vad_model


@pytest.fixture(scope="session")
def model():
    vad_model()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub of the test's own, an empty models folder, and none of the developer's settings."""
    hub = Hub(tmp_path / "hub")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_TOKEN_PATH", str(tmp_path / "no-token"))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}/")
    monkeypatch.setenv("BATAO_MODELS_DIR", str(tmp_path / "models"))
    yield hub
    hub.stop()
