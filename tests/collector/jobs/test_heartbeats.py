import pytest
from django.db.models import F

from collector.jobs import heartbeats, lanes
from collector.jobs.models import Heartbeat


def test_workers_count_until_they_leave_or_fall_silent(db):
    heartbeats.report({"a": "fast", "b": "fast", "silent": "slow", "leaving": "deep"})
    Heartbeat.objects.update(seen_at=F("seen_at") - heartbeats.LATELY / 2)
    assert heartbeats.live_workers() == {"fast": 2, "slow": 1, "deep": 1}
    heartbeats.forget("leaving")
    heartbeats.report({"a": "fast", "b": "fast"})
    Heartbeat.objects.update(seen_at=F("seen_at") - heartbeats.LATELY / 2)
    assert heartbeats.live_workers() == {"fast": 2, "slow": 0, "deep": 0}


@pytest.mark.parametrize("value", ["2GB", "0", "-1", "1.5"])
def test_a_bad_limit_is_named(monkeypatch, value):
    monkeypatch.setenv("BATAO_DEEP_MEMORY_MB", value)
    with pytest.raises(ValueError, match="BATAO_DEEP_MEMORY_MB must be a whole number"):
        lanes.limits()
