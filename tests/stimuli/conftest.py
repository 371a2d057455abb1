import pytest

from stimuli.models import Pool


@pytest.fixture
def pool(db):
    return Pool.objects.create(name="test")


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"
