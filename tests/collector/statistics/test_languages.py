"""Statistics for each language and for all, with read speech apart."""

import pytest

from collector.statistics import snapshots
from tests.collector.statistics.corpora import by_label, speaker, take
from tests.support.factories import make_campaign, make_staff, run_jobs


@pytest.fixture
def campaign(db):
    made = make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"})
    take(hindi := speaker(made), 3600, "एक कुत्ता")
    take(hindi, 1800, "पढ़ा हुआ वाक्य", is_read=True)
    take(speaker(made, language="bn"), 60, "একটি কুকুর")
    return made


@pytest.mark.parametrize("is_large", [False, True])
def test_each_language_is_counted_alone_and_with_the_others(campaign, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(snapshots, "COUNTED_AT_ONCE", 1)
        assert snapshots.current(campaign, "bn").is_counting
        run_jobs()
    whole, hindi, bengali = (snapshots.current(campaign, it).tables for it in ("", "hi", "bn"))
    assert next(table.rows for table in whole if table.key == "languages") == [
        ["Bengali", "Spontaneous", 1, 1, 1],
        ["Hindi", "Spontaneous", 1, 1, 60],
        ["Hindi", "Read", 1, 1, 30],
    ]
    words = by_label(whole)["words"]
    assert (words["Words"], words["Code-switched (%)"]) == (4, 0)
    totals = by_label(hindi)["totals"]
    assert [totals[it] for it in ("Hours", "Spontaneous hours", "Read hours")] == [1.5, 1, 0.5]
    assert by_label(bengali)["funnel"]["Uploaded"] == [None, 1, 100]
    assert "languages" not in by_label(bengali)


def test_the_page_and_its_files_keep_to_the_chosen_language(campaign, client):
    client.force_login(make_staff(campaign, "coordinator"))
    page = "/console/trial/statistics/"
    assert "file=totals.csv&amp;language=bn" in client.get(page, {"language": "bn"}).text
    file = client.get(f"{page}download/", {"file": "totals.csv", "language": "bn"})
    assert b"Recordings,1" in file.getvalue()
    assert "trial-bn-totals.csv" in file["Content-Disposition"]
    assert client.get(page, {"language": "ta"}).status_code == 404
