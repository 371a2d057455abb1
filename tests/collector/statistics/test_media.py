"""Lipi-Ghor's figures, through each interface."""

import json

import openpyxl
import pytest
from click.testing import CliRunner

from collector.cli.statistics import command
from collector.recordings.models import Origin
from collector.statistics import counts
from collector.statistics.markdown import statistics_markdown
from tests.collector.statistics.corpora import counted, speaker, take
from tests.support.factories import make_staff, set_language


def video(campaign, domain, text, channel="", in_table="", overlap_s=0):
    source = campaign.sources.create(name="Video", channel=channel)
    made = take(speaker(campaign), 3600, text, source=source)
    Origin.objects.create(recording=made, domain=domain, video_channel=in_table)
    made.turns.create(start_s=0, end_s=1800 + overlap_s, label="a")
    made.turns.create(start_s=1800, end_s=2700, label="b")


@pytest.fixture
def media(campaign):
    set_language(campaign, "bn")
    video(campaign, "news", "আজ বৃষ্টি হবে", "Khobor", overlap_s=360)
    video(campaign, "news", "আজ [music] রোদ TV", in_table="=Desh\x1b[2J", overlap_s=180)
    video(campaign, "drama", "আজ তুমি", in_table="Khobor")
    take(speaker(campaign), text="তুমি রোদ")
    return campaign


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr("collector.cli.statistics.require_current_database", lambda: None)
    return lambda *arguments: CliRunner().invoke(command, list(map(str, arguments)))


def test_channels_vocabulary_and_overlapped_hours(media):
    found = counted(media)
    assert found["totals"]["Channels"] == 2
    assert {label: row[-2:] for label, row in found["media-domain"].items()} == {
        "news": [0.15, 2],
        "drama": [0, 1],
    }
    assert found["media-vocabulary"] == {"news": [6, 5, 80, 50], "drama": [2, 2, 50, 0]}
    assert found["media-channel"]["Khobor"][:2] == [2, 2]
    assert found["conversation"]["Overlapped speech (hours)"] == 0.15
    assert found["conversation"]["Speech in turns (hours)"] == 2.25


def test_the_shortest_channels_share_a_row_and_still_count(media, monkeypatch):
    monkeypatch.setattr(counts, "MOST_ROWS", 1)
    found = counted(media)
    assert list(found["media-channel"]) == ["Khobor", counts.THE_REST]
    assert found["totals"]["Channels"] == 2


def test_a_datasheet_counts_channels_and_names_none(media):
    text = statistics_markdown(media, media.recordings.all())
    for line in "| Channels | 2 |", "| news | 6 | 5 | 80 | 50 |", "speech (hours) | 0.15 |":
        assert line in text
    assert "Khobor" not in text


def test_the_command_gives_what_the_page_and_the_api_do(media, client, run, tmp_path):
    client.force_login(make_staff(media, "coordinator"))
    page = client.get("/console/trial/statistics/").text
    assert "file=media-vocabulary.csv" in page
    assert "file=media-channel.csv" in page
    printed = run("trial", "--json", "--xlsx", tmp_path / "all.xlsx").stdout
    served = client.get("/api/v1/campaigns/trial/statistics").json()
    assert json.loads(printed)["tables"] == served["tables"]
    sheet = openpyxl.load_workbook(tmp_path / "all.xlsx")["media-vocabulary"]
    assert [cell.value for cell in sheet[2]] == ["news", 6, 5, 80, 50]
    assert "=Desh?[2J" in run("trial").stdout


def test_the_command_names_a_mistake(campaign, run, tmp_path):
    assert "The campaigns are: trial" in run("nothing").stderr
    assert "Tamil" in run("trial", "--language", "Tamil").stderr
    assert "folder that exists" in run("trial", "--xlsx", tmp_path / "none" / "a.xlsx").stderr
