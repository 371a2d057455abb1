"""The tests' and benchmarks' own set-up, and what a test may go without."""

import subprocess
import sys

import pytest

from tests.support import needs
from tests.support.needs import ROOT
from tests.support.server import Server


def test_tests_never_use_the_real_data_folder(settings):
    assert settings.DATA_DIR.name.startswith("batao-tests-")


def test_the_benchmarks_can_make_their_rows(tmp_path, demo_folder):
    server = Server(tmp_path).starting_from(demo_folder)
    command = [sys.executable, "-m", "tests.benchmarks.synthetic", "20"]
    subprocess.run(command, env=server.environment, cwd=ROOT, check=True)
    assert server.sql("SELECT count(*) FROM campaigns_speaker") == [(20,)]


def test_in_ci_only_the_lack_of_all_shared_data_skips(monkeypatch, tmp_path):
    def outcome(need, name):
        with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match=name) as raised:
            need(name)
        return raised.type

    monkeypatch.setenv("CI", "true")
    monkeypatch.setattr(needs, "SHARED", tmp_path / "data")
    assert outcome(needs.shared, "speech") is pytest.skip.Exception
    assert outcome(needs.program, "no-such-program") is pytest.fail.Exception
    (tmp_path / "data" / "noise").mkdir(parents=True)
    assert needs.shared("noise") == tmp_path / "data" / "noise"
    assert outcome(needs.shared, "speech") is pytest.fail.Exception
