import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from collector.cli.main import main
from qc.audio.analysis import analyse
from tests.qc.models import vad_model
from tests.qc.sounds import TAKES, encoded, louder, silence, take, with_absurd_size


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    vad_model()
    monkeypatch.chdir(tmp_path)


def check(*arguments):
    return CliRunner().invoke(main, ["check", "--jobs=1", *map(str, arguments)])


def reports(*arguments):
    return [json.loads(line) for line in check("--json", *arguments).stdout.splitlines()]


def run(*arguments, **environment):
    """In a process of its own, which must end without having loaded Django."""
    program = (
        "import sys; from collector.cli.main import main\n"
        "try: main()\n"
        "finally: assert 'django' not in sys.modules"
    )
    command = [sys.executable, "-c", program, "check", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_checks_on_two_cores_with_no_ffmpeg_program_or_django():
    Path("bad.mp3").write_text("not audio")
    Path("copy.wav").write_bytes(encoded(louder(take(1)[20_000:], 3)))
    done = run("--json", "--jobs=2", "--out=out", "copy.wav", "bad.mp3", *TAKES[:2], PATH="")
    assert (done.returncode, done.stderr) == (0, "")
    copy, bad, original, other = map(json.loads, done.stdout.splitlines())
    assert (copy["flags"], other["flags"]) == ([], [])
    assert (original["flags"], original["duplicate_of"]) == (["duplicate"], "copy.wav")
    assert bad["flags"] == ["unreadable"]
    assert "not audio" in bad["error"]
    assert other["segments"] == [[0, other["duration_s"]]]
    assert Path("out/take2.wav").read_bytes()[44:] == take(2).tobytes()


def test_a_missing_model_names_the_fix():
    done = run(TAKES[0], BATAO_MODELS_DIR="none", PIP_NO_INDEX="1", PIP_FIND_LINKS=".")
    assert (done.returncode, done.stdout) == (1, "")
    assert "BATAO_MODELS_DIR" in done.stderr
    assert "Traceback" not in done.stderr


def test_folders_are_searched_for_audio_but_not_for_earlier_output():
    Path("in/deep").mkdir(parents=True)
    for name in ("in/deep/b.WEBM", "in/a.webm", "in/._a.webm", "in/notes.txt"):
        shutil.copy(TAKES[0], name)
    assert "Passed over 1 file" in check("in", "--out=in/wav").stderr
    assert [each["file"] for each in reports("in", "--out=in/wav")] == [
        "in/a.webm",
        "in/deep/b.WEBM",
    ]


def test_output_never_shares_a_name_or_replaces_an_input():
    names = ["a.wav", "A.webm", "a-2.webm"]
    for name, source in zip(names, TAKES, strict=False):
        shutil.copy(source, name)
    assert [each["wav"] for each in reports(*names, "--out=.")] == ["a-3.wav", "A-4.wav", "a-2.wav"]
    assert Path("a.wav").read_bytes() == TAKES[0].read_bytes()


def test_goes_on_past_a_missing_file_but_fails_in_the_end():
    result = check("gone.wav", TAKES[0])
    assert result.exit_code == 1
    assert "No such file" in result.stdout
    assert "2 checked, 1 flagged" in result.stdout


def test_goes_on_past_a_file_that_claims_an_absurd_size():
    Path("bad.mp4").write_bytes(with_absurd_size(b"stts", 8))
    bad, good = reports("bad.mp4", TAKES[0])
    assert (bad["flags"], bad["failed"], good["flags"]) == (["unreadable"], False, [])


def test_goes_on_past_any_error_but_fails_in_the_end(monkeypatch):
    def failing(file, rules):
        if file == TAKES[0]:
            raise MemoryError
        return analyse(file, rules)

    monkeypatch.setattr("collector.cli.check_reports.analyse", failing)
    result = check(*TAKES[:2])
    assert result.exit_code == 1
    assert "Cannot check the file: MemoryError" in result.stdout
    assert "2 checked, 1 flagged" in result.stdout


def test_a_file_that_kills_the_decoder_is_named_and_stops_no_other(monkeypatch):
    def crashing(file, rules):
        if file == TAKES[0]:
            os.kill(os.getpid(), signal.SIGKILL)
        return analyse(file, rules)

    monkeypatch.setattr("collector.cli.check_reports.analyse", crashing)
    result = check(*TAKES[:2], "--json")
    bad, good = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, bad["file"], bad["failed"]) == (1, str(TAKES[0]), True)
    assert "killed the process" in bad["error"]
    assert good["voiced_s"] > 0


def test_an_empty_folder_is_an_error():
    assert "no audio files" in check(".").stderr


def test_the_limits_can_be_lifted():
    Path("long.flac").write_bytes(encoded(silence(610), "flac", "flac"))
    assert reports("long.flac")[0]["flags"] == ["too_long"]
    assert reports("long.flac", "--no-limits")[0]["duration_s"] == 610


def test_file_names_stay_text_in_the_table():
    names = ["[bold]:smile:.webm", "\x1b[2J.webm"]
    for name in names:
        shutil.copy(TAKES[0], name)
    table = check(*names).stdout
    assert "duplicate of [bold]:smile:.webm" in table
    assert "\\x1b[2J.webm" in table
