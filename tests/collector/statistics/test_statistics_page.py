import csv
import io
import re
import zipfile
from html import unescape
from xml.etree import ElementTree

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.collector.statistics.corpora import speaker, take
from tests.support.factories import make_campaign, make_staff

PAGE = "/console/trial/statistics/"


@pytest.fixture
def console(campaign, client):
    client.force_login(make_staff(campaign, "coordinator"))
    return client


def fetch(console, name):
    return console.get(f"{PAGE}download/", {"file": name}).getvalue().decode("utf-8-sig")


def test_with_no_recordings(console):
    assert "Nothing to count yet" in console.get(PAGE).text
    assert "Recordings,0" in fetch(console, "totals.csv")


def test_every_link_downloads_what_the_zip_holds(campaign, console):
    take(speaker(campaign), text="a few words").turns.create(start_s=0, end_s=3, label="a")
    links = re.findall(r'href="([^"]+\?file=([^"]+))"', console.get(PAGE).text)
    archive = zipfile.ZipFile(io.BytesIO(console.get(f"{PAGE}download/").getvalue()))
    assert {"funnel.svg", "by-native_language.csv", "words.csv"} <= {name for _, name in links}
    for url, name in (link for link in links if link[1] != "statistics.xlsx"):
        assert console.get(unescape(url)).getvalue() == archive.read(name)


@pytest.mark.parametrize(
    ("by", "title"), [("home_state", "home_state"), ("nonsense", "native_language")]
)
def test_breaks_down_by_any_question(campaign, console, by, title):
    take(speaker(campaign))
    assert f"file=by-{title}.csv" in console.get(PAGE, {"by": by}).text


def test_answers_stay_text(campaign, console):
    take(speaker(campaign, native='=1+1<b>"&\x0b'))
    assert "<b>" not in console.get(PAGE).text
    assert (
        '=1+1<b>"& ' in ElementTree.fromstring(fetch(console, "by-native_language.svg")).itertext()
    )
    rows = list(csv.reader(io.StringIO(fetch(console, "by-native_language.csv"))))
    assert rows[1][:2] == ["'=1+1<b>\"&\x0b", "1"]
    workbook = console.get(f"{PAGE}download/", {"file": "statistics.xlsx"}).getvalue()
    answer, speakers = openpyxl.load_workbook(io.BytesIO(workbook))["by-native_language"][2][:2]
    assert (answer.value, answer.data_type, speakers.value) == ('=1+1<b>"& ', "s", 1)


def test_a_csv_has_plain_values(campaign, console):
    take(speaker(campaign))
    assert fetch(console, "funnel.csv").startswith("Step,Lost,Left,% left\r\nUploaded,,1,100.0")
    assert "\r\n20–25,1\r\n" in fetch(console, "silence.csv")


@pytest.mark.parametrize("name", ["", "gender", "gender.zip", "totals.svg", "nothing.csv"])
def test_no_such_file(console, name):
    assert console.get(f"{PAGE}download/", {"file": name}).status_code == 404


def test_only_this_campaigns_coordinators(campaign, client):
    take(speaker(campaign))
    for user in make_staff(campaign, "reviewer"), make_staff(make_campaign("other"), "coordinator"):
        client.force_login(user)
        answers = client.get(PAGE), client.get(f"{PAGE}download/"), client.post(f"{PAGE}count/")
        assert [each.status_code for each in answers] == [404] * 3


def test_queries_do_not_grow(campaign, console):
    counts = []
    for more in 1, 10:
        for _ in range(more):
            take(speaker(campaign), text="words")
        with CaptureQueriesContext(connection) as queries:
            console.get(PAGE)
        counts.append(len(queries))
    assert counts[0] == counts[1]
