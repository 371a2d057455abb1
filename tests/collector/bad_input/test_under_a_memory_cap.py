"""Bad requests and files meet the real server and commands, each process held to 1 GB."""

import re
import shutil

import pytest
import requests

from tests.collector.bad_input import bad_audio, bombs, fuzzing, trials
from tests.collector.bad_input.capped import capped_server
from tests.qc.sounds import TAKES
from tests.stimuli.factories import folder_of
from tests.support.needs import shared
from tests.support.server import Phone

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def site(tmp_path_factory, vad, migrated_folder):
    folder = tmp_path_factory.mktemp("capped")
    shutil.copytree(migrated_folder, folder / "data")
    with capped_server(folder) as running:
        yield running
    assert "Traceback" not in running.log


@pytest.fixture(scope="module")
def worlds(site):
    return fuzzing.worlds(site)


@pytest.mark.parametrize("role", ["speaker", "coordinator"])
def test_schemathesis_finds_no_server_error_and_no_mismatch(site, worlds, role):
    run = fuzzing.fuzz(site, role, worlds[role], "--phases", "fuzzing", "--max-examples", "3")
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"Tested: (\d+)", run.stdout)[1]) > 20


def test_damaged_audio_is_measured_or_refused(tmp_path, vad):
    small = [path for path in shared("devices").iterdir() if path.stat().st_size < 200_000]
    files = bad_audio.write_mutations(tmp_path, [*small, TAKES[0]], 2)
    _, reports = trials.check(*files)
    assert [report["failed"] for report in reports] == [False] * len(files)
    assert {bool(report["error"]) for report in reports} == {True, False}


def test_a_small_file_of_hours_is_refused(tmp_path, vad):
    files = {name: bad_audio.hours_of_silence(name, 2) for name in bad_audio.LONG}
    _, reports = trials.check(*sorted(folder_of(tmp_path, files).iterdir()))
    assert [report["flags"] for report in reports] == [["too_long"]] * len(files)
    assert any("8 channels at 655350 Hz" in report["error"] for report in reports)


def test_the_servers_worker_refuses_a_day_of_audio(site, worlds):
    phone = Phone(site)
    take = phone.put(bad_audio.hours_of_silence("hours.flac", 24)).json()["id"]
    assert phone.settled()["credited_s"] == 0
    assert "too_long" in str(phone.get(f"recordings/{take}")["flags"])


def test_zip_and_workbook_bombs_are_refused_with_their_causes(site, tmp_path):
    outcome, explained = trials.import_bombs(bombs.FILES, tmp_path, site.environment)
    assert explained == set(bombs.FILES), outcome.output
    assert outcome.peak_mb < 400


def test_picture_bombs_are_refused_undecoded(site, tmp_path):
    outcome, refused = trials.import_pictures(tmp_path, site.environment)
    assert refused == set(bombs.PICTURES), outcome.output
    assert outcome.peak_mb < 300


def test_another_process_knows_of_wrong_passwords(site):
    path, guess = "/api/auth/app/v1/auth/login", {"email": "one@example.org", "password": "wrong"}
    for _ in range(5):
        assert "mismatch" in requests.post(site.url + path, json=guess).text
    elsewhere = f"Client(HTTP_HOST='localhost').post({path!r}, {guess}, 'application/json').text"
    assert "too_many" in site.python(f"from django.test import Client; print({elsewhere})")
    keys = str(site.sql("SELECT cache_key FROM sign_in_counters"))
    assert len(keys) > 64
    assert "127.0.0.1" not in keys
