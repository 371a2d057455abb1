import hashlib
import os
import re
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from qc.hub import CHUNK_BYTES, MOST_RESTARTS, OnHub
from qc.speech import segmenter, sentence_embeddings
from qc.speech.speaker_files import download_for
from qc.speech.whisper.download import PINNED
from qc.weights import InWheel, ModelFile, ModelUnavailable, fetch
from tests.qc.hub import FIRST, SECOND

WEIGHTS = b"weights" * 400_000


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "models"


@pytest.fixture
def published(hub):
    (hub.folder("lab/tiny") / "onnx").mkdir()
    (hub.folder("lab/tiny") / "onnx/CAM++.bin").write_bytes(WEIGHTS)
    origin = OnHub("lab/tiny", FIRST, "onnx/CAM++.bin")
    return ModelFile("tiny.bin", hashlib.sha256(WEIGHTS).hexdigest(), origin)


def test_fetches_once_then_works_offline(published, folder, hub):
    assert fetch(published) == folder / "tiny.bin"
    hub.stop()
    assert fetch(published).read_bytes() == WEIGHTS


def test_a_newer_commit_does_not_change_what_is_fetched(published, hub):
    hub.newest = SECOND
    assert fetch(published).read_bytes() == WEIGHTS


def test_every_built_in_hub_model_is_pinned_to_a_commit():
    files = [segmenter.MODEL, sentence_embeddings.MODEL, sentence_embeddings.TOKENIZER]
    revisions = [file.origin.revision for file in files] + [each for each, _ in PINNED.values()]
    assert all(re.fullmatch("[0-9a-f]{40}", revision) for revision in revisions)


def test_a_gated_model_needs_a_token_which_is_never_quoted(published, hub, monkeypatch):
    hub.token = "right"
    with pytest.raises(ModelUnavailable, match="HF_TOKEN"):
        fetch(published)
    monkeypatch.setenv("HF_TOKEN", "expired")
    with pytest.raises(ModelUnavailable, match="HF_TOKEN") as refusal:
        fetch(published)
    assert "expired" not in str(refusal.value)
    monkeypatch.setenv("HF_TOKEN", "right")
    assert fetch(published).read_bytes() == WEIGHTS


def test_a_broken_transfer_resumes_and_reports_each_megabyte(published, hub):
    hub.break_after = CHUNK_BYTES + 100
    reports = []
    assert fetch(published, lambda *report: reports.append(report)).read_bytes() == WEIGHTS
    assert hub.starts == [0, CHUNK_BYTES]
    steps = [CHUNK_BYTES, 2 * CHUNK_BYTES, len(WEIGHTS)]
    assert list(dict.fromkeys(reports)) == [("tiny.bin", done, len(WEIGHTS)) for done in steps]


def test_a_server_that_cannot_resume_is_given_up(published, hub):
    hub.break_after, hub.resumes = CHUNK_BYTES + 100, False
    with pytest.raises(ModelUnavailable, match="cannot resume"):
        fetch(published)
    assert hub.starts == [0] * (MOST_RESTARTS + 2)


def test_the_first_download_of_a_process_logs_no_address(published, hub, tmp_path):
    hub.break_after = CHUNK_BYTES + 100
    code = f"""
from pathlib import Path
from qc.hub import OnHub
{published.origin!r}.download(Path("got"))
"""
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-c", code]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert hub.starts == [0, CHUNK_BYTES]
    assert (ran.returncode, ran.stderr) == (0, "")


def test_a_token_is_withheld_where_the_user_says_so(published, hub, monkeypatch):
    hub.token = "right"
    monkeypatch.setenv("HF_TOKEN", "right")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    with pytest.raises(ModelUnavailable, match="refused access"):
        fetch(published)


def test_a_closed_home_folder_stops_no_download(published, tmp_path, monkeypatch):
    (tmp_path / "home").write_text("not a folder")
    monkeypatch.setattr("huggingface_hub.constants.HF_TOKEN_PATH", str(tmp_path / "home/token"))
    assert fetch(published).read_bytes() == WEIGHTS


def test_a_users_speaker_model_can_name_its_commit():
    digest = "a" * 64
    assert download_for(f"lab/tiny/onnx/v.onnx@{digest}").origin.revision == "main"
    pinned = download_for(f"lab/tiny@{FIRST}/onnx/v.onnx@{digest}")
    assert (pinned.origin, pinned.sha256) == (OnHub("lab/tiny", FIRST, "onnx/v.onnx"), digest)


@pytest.mark.parametrize(("status", "reason"), [(503, "error 503"), (None, "refused")])
def test_an_outage_is_reported_at_once_and_leaves_nothing(published, folder, hub, status, reason):
    hub.error = status
    if not status:
        hub.stop()
    started = time.monotonic()
    with pytest.raises(ModelUnavailable, match=rf"{reason}.*lab/tiny.*BATAO_MODELS_DIR"):
        fetch(published)
    assert time.monotonic() - started < 15  # The client's own retries would take 23 s.
    assert list(folder.iterdir()) == []


def test_offline_mode_is_obeyed(published, hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailable, match="HF_HUB_OFFLINE"):
        fetch(published)
    assert hub.starts == []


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
