import pytest

from collector.core.storage import store
from tests.qc.models import sentence_model, voice_models, whisper_model
from tests.support.factories import make_staff, make_team
from tests.support.programs import S3
from tests.support.signed_in import Script, signed_in


@pytest.fixture(scope="session")
def s3():
    with S3() as running:
        yield running


@pytest.fixture
def use_bucket(s3, settings, monkeypatch):
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)

    def use(**options):
        options = {"bucket": s3.BUCKET, "endpoint": s3.url} | options
        bucket = {"BACKEND": "collector.core.storage.bucket.BucketStorage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": bucket}
        return store()

    return use


@pytest.fixture
def use_key(s3, use_bucket, monkeypatch):
    """Store in a new bucket with a key that may do only these actions. Gives the bucket's name."""

    def use(actions, versioning=None):
        name = s3.new_bucket(versioning)
        s3.allow(name, actions)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", s3.LIMITED_KEY)
        use_bucket(bucket=name, region="eu-west-1")  # A process keeps one client for each region.
        return name

    return use


@pytest.fixture(params=["folder", "bucket"])
def either(request):
    return request.getfixturevalue("use_bucket")() if request.param == "bucket" else store()


@pytest.fixture
def models(settings, vad):
    voice_models()
    sentence_model()
    settings.WHISPER_MODEL = whisper_model()


@pytest.fixture
def team(campaign):
    return make_team(campaign, volunteer=make_staff(campaign, "volunteer"))


@pytest.fixture
def volunteer(team):
    return signed_in(team.volunteer)


@pytest.fixture
def script(campaign):
    return Script(make_staff(campaign, "coordinator"))
