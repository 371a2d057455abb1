import pytest
from django.db.models import F

from collector.jobs.models import Job
from collector.statistics import funnel, snapshots
from collector.statistics.models import Snapshot
from tests.collector.statistics.corpora import by_label, speaker, take
from tests.support.factories import make_staff, run_jobs


@pytest.fixture
def large(campaign, monkeypatch):
    monkeypatch.setattr(snapshots, "COUNTED_AT_ONCE", 1)
    for _ in range(2):
        take(speaker(campaign))
    return campaign


def recordings(campaign):
    return by_label(snapshots.current(campaign).tables)["totals"]["Recordings"]


def test_a_small_campaign_is_fresh_and_stores_nothing(campaign):
    take(speaker(campaign), status="held")
    for count in 1, 2:
        take(speaker(campaign))
        assert recordings(campaign) == count
    assert not Snapshot.objects.exists()
    assert not Job.objects.exists()


def test_a_large_one_shows_its_stored_count_until_the_next_ends(large):
    assert snapshots.current(large) == ([], None, True, False)
    run_jobs()
    take(speaker(large))
    assert (recordings(large), snapshots.current(large).is_counting) == (2, False)
    Snapshot.objects.update(counted_at=F("counted_at") - snapshots.STALE_AFTER)
    assert (recordings(large), snapshots.current(large).is_counting) == (2, True)
    run_jobs()
    assert recordings(large) == 3


def test_forgetting_drops_the_stored_count_and_one_under_way(large, monkeypatch):
    snapshots.queue_count(large)
    run_jobs()
    assert Snapshot.objects.exists()
    table = funnel.table
    monkeypatch.setattr(funnel, "table", lambda each, _code: snapshots.forget(each) or table(each))
    snapshots.queue_count(large)
    run_jobs()
    assert not Snapshot.objects.exists()


def test_the_page_says_how_the_count_stands(large, client):
    client.force_login(make_staff(large, "coordinator"))
    page = "/console/trial/statistics/"
    assert "being counted" in client.get(page).text
    assert client.get(f"{page}download/").url == page
    Job.objects.update(state="failed")
    assert "count failed" in client.get(page).text
    client.post(f"{page}count/")
    run_jobs()
    assert "As counted" in client.get(page).text
