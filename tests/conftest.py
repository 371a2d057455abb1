import pytest
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored-files"


@pytest.fixture
def campaign(db):
    from tests.making import make_campaign

    return make_campaign()


@pytest.fixture
def app(campaign):
    from tests.making import App

    return App(campaign)


@pytest.fixture(scope="session")
def vad():
    from tests.qc.models import vad_model

    vad_model()


@pytest.fixture
def server(tmp_path, vad):
    from tests.services.server import Server

    with Server(tmp_path) as running:
        yield running
