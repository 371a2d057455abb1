import pytest

from tests.support.factories import make_campaign
from tests.support.releases import licensed, make_speaker


@pytest.fixture
def campaign(db):
    return licensed(make_campaign(size=1))


@pytest.fixture
def speaker(campaign):
    return make_speaker(campaign)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "corpus"


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    monkeypatch.setenv("USE_TORCH", "0")  # or it loads PyTorch wherever that is installed
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    import datasets

    return datasets
