"""Which results fail `make bench`."""

import pytest

from tests.benchmarks.targets import KNOWN_MISSES, KnownMiss, Targets


@pytest.fixture(autouse=True)
def known_misses(monkeypatch):
    monkeypatch.setitem(KNOWN_MISSES, "speed", KnownMiss(0.3, limit=0.2))
    monkeypatch.setitem(KNOWN_MISSES, "delay", KnownMiss(18, limit=25))


def exit_status(targets):
    with pytest.raises(SystemExit) as ended:
        targets.finish()
    return ended.value.code


@pytest.mark.parametrize(
    ("met", "name", "value", "verdict", "status"),
    [
        (True, None, None, "ok", 0),
        (False, None, None, "MISSED", 1),
        (False, "not listed", 0.3, "MISSED", 1),
        (False, "speed", 0.4, "known", 0),
        (False, "speed", 0.2, "known", 0),
        (False, "speed", 0.19, "WORSE", 1),
        (False, "speed", float("nan"), "WORSE", 1),
        (False, "delay", 5, "known", 0),
        (False, "delay", 25, "known", 0),
        (False, "delay", 26, "WORSE", 1),
    ],
)
def test_only_a_new_or_worse_miss_fails(capsys, met, name, value, verdict, status):
    targets = Targets()
    targets.expect(met, "figure", name=name, value=value)
    assert capsys.readouterr().out.split()[:2] == [verdict, "figure"]
    assert exit_status(targets) == status


def test_a_known_miss_that_is_now_met_says_so(capsys):
    targets = Targets()
    targets.expect(True, "figure", name="speed", value=0.6)
    assert 'now met: take "speed" out of KNOWN_MISSES' in capsys.readouterr().out
    assert exit_status(targets) == 0


def test_a_known_miss_hides_no_new_one():
    targets = Targets()
    targets.expect(False, "new")
    targets.expect(False, "old", name="speed", value=0.3)
    assert exit_status(targets) == 1
