import pytest
from click.testing import CliRunner

from collector.checks.scheduling import request_deep_checks
from collector.cli import export
from collector.jobs import heartbeats
from collector.jobs.models import Job
from tests.support.releases import json_lines, make_take, make_video, metadata


@pytest.fixture
def run(monkeypatch, out):
    monkeypatch.setattr(export, "open_database", lambda: None)

    def invoke(*options, slug="trial", to=out):
        arguments = [slug, "--format", "wav", "--out", str(to), *options]
        return CliRunner().invoke(export.command, arguments, catch_exceptions=False)

    return invoke


def test_it_exports_all_accepted_audio_and_says_what_it_left_out(speaker, run, out):
    make_take(speaker)
    make_take(speaker, status="held")
    out.mkdir(parents=True)
    inode = out.stat().st_ino
    result = run()
    assert (result.exit_code, len(metadata(out)), out.stat().st_ino) == (0, 1, inode)
    assert not list(out.glob(".*"))
    assert "Left out: 1 held for review." in result.output


def test_it_waits_for_the_checks_of_the_takes_that_are_here(speaker, run, out, monkeypatch):
    request_deep_checks([make_take(speaker)])
    heartbeats.report({"worker": "deep"})

    def work(_seconds):
        assert not speaker.campaign.releases.exists()
        Job.objects.update(state="done")
        request_deep_checks([make_take(speaker)])

    monkeypatch.setattr(export.time, "sleep", work)
    result = run()
    assert (result.exit_code, len(metadata(out))) == (0, 1)
    assert "The checks of 1 accepted take(s) are unfinished. Waiting" in result.stderr
    assert "Left out: 1 whose deep checks or copy search are unfinished." in result.stdout


@pytest.mark.parametrize(
    ("workers", "error", "cause"),
    [({}, "", "No worker is running the deep lane"), ({"w": "deep"}, "No model.", "No model.")],
)
def test_it_stops_if_the_checks_cannot_finish_and_says_how_to_go_ahead(
    campaign, speaker, run, out, workers, error, cause
):
    make_take(speaker)
    request_deep_checks([make_take(speaker)])
    heartbeats.report(workers)
    Job.objects.update(error=error)
    result = run()
    assert (result.exit_code, out.exists(), campaign.releases.count()) == (1, False, 0)
    assert cause in result.output
    assert "--unfinished leave-out or --unfinished include" in result.output
    for answer, clips in [("leave-out", 1), ("include", 2)]:
        run("--unfinished", answer, to=out / answer)
        assert len(metadata(out / answer)) == clips


def test_it_says_whose_audio_it_left_out(campaign, speaker, run, out):
    make_take(speaker)
    make_video(campaign, "v1", [[0, 2, "hello", "0"]])
    assert "Without audio, since the lab does not own them: 1." in run(to=out / "a").output
    assert "at the coordinator's request: 1." in run("--audio", "all", to=out / "b").output
    assert "Use owned, none, all." in run("--audio", "yes", to=out / "c").output


def test_one_release_in_another_layout(campaign, speaker, run, out):
    make_take(speaker)
    run(to=out / "wav")
    make_take(speaker)
    run("--release", "1", "--format", "nemo", "--absolute-paths", to=out / "nemo")
    [row] = json_lines(out / "nemo/train_manifest.json")
    assert row["audio_filepath"].startswith(f"{out}/nemo/audio/")
    assert campaign.releases.count() == 1


def test_a_release_says_whose_splits_it_fixes_and_a_draft_fixes_none(campaign, speaker, run, out):
    make_take(speaker)
    make_take(speaker)
    make_video(campaign, "v1", [[0, 2, "hello", "0"]])
    trial = run("--draft", to=out / "draft")
    assert (trial.stdout[:9], trial.stderr) == ("Draft 1.0", "")
    first = run(to=out / "first")
    assert first.stdout.startswith("Release 1.0")
    assert "splits of 1 speaker(s), of whom about 80% go to train, and 1 source(s)" in first.stderr
    assert run(to=out / "second").stderr == ""


def test_it_never_writes_into_a_folder_with_files(speaker, run, out):
    make_take(speaker)
    out.mkdir(parents=True)
    (out / "mine.txt").write_text("mine")
    assert "is in use" in run().output
    assert [path.name for path in out.iterdir()] == ["mine.txt"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "flac"], "is not a format. Use wav, huggingface"),
        (["--rate", "44100"], "is not a rate. Use 16000, original"),
        (["--rate", "original", "--format", "commonvoice"], "is for WAV files"),
        (["--release", "1", "--draft"], "Leave out --draft"),
        (["--draft", "--licence", "MIT"], "nothing to release"),
        (["--form", "short"], "is not a form"),
        (["--without-flag", "loud"], "is not a flag"),
        (["--without-flag", "gender_mismatch"], "not a flag that a release can carry"),
        (["--profile", "gender"], "KEY=VALUE"),
        (["--profile", "caste=x"], "not a profile question"),
        (["--profile", "gender=x"], "not an answer to gender"),
        (["--transcript", "good"], "not a transcript state"),
        (["--min-quality", "nan"], "from 1 to 5"),
        (["--release", "3"], "has no release 3"),
        (["--release", "1", "--with-unreviewed"], "takes no filters"),
        (["--licence", "MIT"], "1 under another licence, CC BY 4.0"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(campaign, speaker, run, out, options, cause):
    make_take(speaker)
    result = run(*options)
    assert (result.exit_code, out.exists(), campaign.releases.count()) == (1, False, 0)
    assert cause in result.output


def test_an_unknown_campaign(campaign, run):
    assert "The campaigns are: trial." in run(slug="other").output
