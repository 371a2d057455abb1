import json
import os
import subprocess

import pytest

from qc.audio.samples import RATE
from tests.qc.changes import at_speed
from tests.qc.sounds import take
from tests.support.clips import wav
from tests.support.needs import FIXTURES
from tests.support.server import BATAO

pytestmark = pytest.mark.usefixtures("models")


def test_check_deep_adds_words_voices_and_copies_and_goes_on_past_a_bad_file(settings, tmp_path):
    files = [
        FIXTURES / f"speech/{name}"
        for name in ("take1.webm", "README.md", "take2.webm", "take3.webm")
    ]
    files.append(tmp_path / "slower.wav")
    files[-1].write_bytes(wav(at_speed(take(2)[: 3 * RATE], 0.88)))
    command = [BATAO, "check", "--deep", "--json", "--whisper", settings.WHISPER_MODEL, *files]
    lines = subprocess.check_output(command).splitlines()
    first, bad, second, third, copy = map(json.loads, lines)
    assert "cricket" in second["transcript"]
    assert (first["language"], first["gender"], second["gender"]) == ("en", "female", "male")
    assert first["voice"] == third["voice"] != second["voice"]
    assert len({label for _start, _end, label in first["turns"]}) == 1
    assert (bad["flags"], bad["voice"], bad["transcript"]) == (["unreadable"], None, "")
    assert [each["duplicate_of"] for each in (second, third, copy)] == [None, None, str(files[2])]
    assert "duplicate" in copy["flags"]


def test_models_fetch_is_ready_offline_or_names_what_is_missing(settings):
    # Nothing listens on this loopback port, so any download would fail.
    offline = os.environ | {"HF_ENDPOINT": "http://127.0.0.1:9", "PIP_NO_INDEX": "1"}

    def fetch(model):
        command = [BATAO, "models", "fetch", "--whisper", model]
        return subprocess.run(command, env=offline, capture_output=True, text=True)

    assert fetch(settings.WHISPER_MODEL).stdout.startswith("Ready in")
    missing = fetch("/no/such/folder")
    assert (missing.returncode, "/no/such/folder" in missing.stderr) == (1, True)
