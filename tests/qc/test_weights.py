import hashlib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from qc.weights import AtUrl, InWheel, ModelFile, ModelUnavailable, fetch

WEIGHTS = b"weights" * 10_000


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BATAO_MODELS_DIR", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def published(tmp_path, folder):
    (tmp_path / "hub.bin").write_bytes(WEIGHTS)
    origin = AtUrl((tmp_path / "hub.bin").as_uri())
    return ModelFile("tiny.bin", hashlib.sha256(WEIGHTS).hexdigest(), origin)


def test_fetches_once_then_works_offline(published, folder, tmp_path):
    assert fetch(published) == folder / "tiny.bin"
    (tmp_path / "hub.bin").unlink()
    assert fetch(published).read_bytes() == WEIGHTS


def test_replaces_a_damaged_copy(published):
    fetch(published).write_bytes(WEIGHTS[:100])
    assert fetch(published).read_bytes() == WEIGHTS


def test_keeps_nothing_of_a_download_with_the_wrong_hash(published, folder):
    with pytest.raises(ModelUnavailable, match="SHA-256"):
        fetch(replace(published, sha256="0" * 64))
    assert list(folder.iterdir()) == []


def test_simultaneous_fetches_all_see_the_whole_file(published, folder):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: fetch(published).read_bytes(), range(8))) == {WEIGHTS}
    assert [path.name for path in folder.iterdir()] == ["tiny.bin"]


def test_reads_a_wheel_without_its_dependencies(published, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    model = replace(published, origin=InWheel("tiny==1.0", "tiny/weights.bin"))
    with pytest.raises(ModelUnavailable, match=r"network connection.*BATAO_MODELS_DIR"):
        fetch(model)

    with zipfile.ZipFile(tmp_path / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny/weights.bin", WEIGHTS)
        metadata = "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\nRequires-Dist: huge\n"
        wheel.writestr("tiny-1.0.dist-info/METADATA", metadata)
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    assert fetch(model).read_bytes() == WEIGHTS
