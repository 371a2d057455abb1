from collector.checks.jobs import FAST_CHECK
from collector.jobs import background, heartbeats, queue
from collector.jobs.models import Job


def test_background_work_pauses_only_while_a_fast_worker_is_behind(db, monkeypatch):
    def pauses(meanwhile=int):
        slept = []
        monkeypatch.setattr(background.time, "sleep", lambda s: (slept.append(s), meanwhile()))
        background.let_the_fast_lane_catch_up()
        return len(slept)

    queue.enqueue(FAST_CHECK, 1)
    assert pauses() == 0
    heartbeats.report({"worker": "fast"})
    assert pauses() == background.PAUSES
    assert pauses(lambda: Job.objects.update(state="done")) == 1
    assert pauses() == 0
