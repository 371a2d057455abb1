import pytest
from django.db.models import F

from collector.jobs.models import Job
from collector.statistics import funnel, snapshots
from collector.statistics.models import Snapshot
from tests.collector.statistics.corpora import by_label, speaker, take
from tests.support.factories import make_campaign, make_staff, run_jobs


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
    assert snapshots.current(large)[:4] == ([], None, True, False)
    run_jobs()
    take(speaker(large))
    assert (recordings(large), snapshots.current(large).is_counting) == (2, False)
    Snapshot.objects.update(counted_at=F("counted_at") - snapshots.STALE_AFTER)
    assert (recordings(large), snapshots.current(large).is_counting) == (2, True)
    run_jobs()
    assert recordings(large) == 3


@pytest.mark.parametrize("language", ["", "bn"])
def test_the_outline_has_the_figures_of_the_count_that_follows(db, monkeypatch, language):
    monkeypatch.setattr(snapshots, "COUNTED_AT_ONCE", 1)
    campaign = make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"})
    take(first := speaker(campaign, language="bn"), 3600)
    take(speaker(campaign, "male", language="bn", merged_into=first), 1800, is_read=True)
    take(speaker(campaign, "male"), 900)
    take(speaker(campaign, "other", language="bn"), status="held")
    take(first, 360).speaker.recordings.filter(duration_ms=360_000).update(speaker=None)
    totals, styles, genders = snapshots.current(campaign, language).outline
    run_jobs()
    figures = snapshots.current(campaign, language)
    tables = {table.key: table.rows for table in figures.tables}
    assert totals.rows == tables["totals"][:-1]
    assert styles.rows == [[*row[:2], *row[3:]] for row in tables["languages"]]
    assert genders.rows == [[row[0], *row[3:]] for row in tables["gender"] if row[3]]
    assert not figures.outline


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
    first = client.get(page)
    assert "being counted" in first.text
    assert ["Recordings", "2"] in first.context["totals"]
    answer = client.get("/api/v1/campaigns/trial/statistics").json()
    assert (answer["tables"], answer["outline"][0]["rows"][0]) == ([], ["Recordings", 2])
    assert client.get(f"{page}download/").url == page
    Job.objects.update(state="failed")
    assert "count failed" in client.get(page).text
    client.post(f"{page}count/")
    run_jobs()
    assert "As counted" in client.get(page).text
