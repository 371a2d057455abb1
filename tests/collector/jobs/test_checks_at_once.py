import io

import pytest

from collector.checks import duplicates, fast_lane
from collector.jobs.models import Job
from collector.jobs.runner import run_job
from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.factories import App


@pytest.mark.parametrize("slower", [0, 1])
@pytest.mark.parametrize(
    ("module", "step"), [(fast_lane, "_index"), (duplicates, "find"), (fast_lane, "_commit")]
)
def test_the_later_copy_is_held_wherever_one_check_overtakes_the_other(
    app, campaign, monkeypatch, vad, module, step, slower
):
    copier, go_on = App(campaign), getattr(module, step)
    first = app.send(speech(2))
    copy = copier.send(wav(decode(io.BytesIO(speech(2)), Rules())[12345:] * 0.6))
    jobs = list(Job.objects.order_by("pk").values_list("pk", flat=True))

    def overtaken(*arguments):
        monkeypatch.setattr(module, step, go_on)
        run_job(jobs[1 - slower])
        return go_on(*arguments)

    monkeypatch.setattr(module, step, overtaken)
    run_job(jobs[slower])
    assert (app.take(first)["status"], app.take(first)["flags"]) == ("accepted", [])
    assert (copier.take(copy)["status"], copier.take(copy)["flags"]) == ("held", ["duplicate"])
    copy.speaker.refresh_from_db()
    assert copy.speaker.credited_ms == 0
