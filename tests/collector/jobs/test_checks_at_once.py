import io

from collector.checks import fast_lane
from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.factories import App, run_jobs


def test_a_copy_that_commits_between_the_search_and_the_lock_is_found(
    app, campaign, monkeypatch, vad
):
    copier, commit = App(campaign), fast_lane._commit
    first = app.send(speech(2))
    copy = copier.send(wav(decode(io.BytesIO(speech(2)), Rules())[12345:] * 0.6))

    def overtaken(*arguments):
        monkeypatch.undo()
        run_jobs()
        assert copier.take(copy)["status"] == "accepted"
        commit(*arguments)

    monkeypatch.setattr(fast_lane, "_commit", overtaken)
    run_jobs()
    assert (app.take(first)["status"], copier.take(copy)["flags"]) == ("accepted", ["duplicate"])
