"""Real yt-dlp against a site on loopback, with the jobs run in this process."""

import numpy as np
import pytest
from click.testing import CliRunner
from django.utils import timezone

from collector.cli import media
from collector.ingest.jobs import FETCH_MEDIA
from collector.ingest.media import sheet, wanted_list
from collector.ingest.media.models import Site, Wanted
from collector.jobs.models import Job
from collector.recordings.models import Origin, Recording, Source
from tests.collector.ingest.media.site import MediaSite, encoded, player, samples, vtt
from tests.support import clips
from tests.support.factories import make_campaign, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def site():
    with MediaSite() as running:
        yield running


@pytest.fixture
def add(tmp_path, monkeypatch, settings):
    make_campaign(size=0)
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr(media, "open_database", lambda: None)
    (folder := tmp_path / "sheet").mkdir()

    def run(*rows, options=(), header="source,domain"):
        lines = [row if "," in row else f"{row},News" for row in rows]
        (folder / "list.csv").write_text("\n".join([header, *lines]))
        terms = ["--campaign", "trial", "--licence", "CC-BY-4.0", "--pause", "0", "--no-wait"]
        return batao("add", str(folder / "list.csv"), *terms, *options)

    run.folder = folder
    return run


def batao(*arguments):
    return CliRunner().invoke(media.command, arguments, catch_exceptions=False)


def work():
    """To the end, with every pause cut short."""
    while Job.objects.filter(state="waiting", lane="slow").update(due_at=timezone.now()):
        Site.objects.update(next_at=timezone.now())
        run_jobs()


def states():
    return list(Wanted.objects.order_by("pk").values_list("state", flat=True))


def test_a_temporary_failure_is_retried_and_a_lasting_one_kept_until_the_next_run(add, site):
    links = [site.video("a", 1), site.video("b", 2), site.video("c", 3, audio=b"<html>No</html>")]
    site.refusals = {"/a.html": [503], "/a.webm": [500], "/b.vtt": [500] * 4}
    add(*links)
    work()
    assert states() == ["added", "failed", "failed"]
    assert "500" in batao("status", "--campaign", "trial").output
    assert not site.asked_for("/b.webm")
    site.requests.clear()
    add(*links[:2])
    work()
    assert states() == ["added", "added", "failed"]
    assert not site.asked_for("/a.html")


def test_visits_are_spaced_and_a_429_holds_the_whole_site_back(add, site):
    links = [site.video(f"v{n}", 1, language=None) for n in range(6)]
    site.refusals = {f"/v{n}.html": [429] for n in range(1, 6)}
    add(*links, options=["--pause", "20"])
    assert Job.objects.filter(kind=FETCH_MEDIA).count() == wanted_list.AT_ONCE
    run_jobs()
    assert [path for path, *_ in site.requests] == ["/v0.html"]
    Site.objects.update(next_at=timezone.now())
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert len(site.requests) == 2
    assert 25 < (Site.objects.get().next_at - timezone.now()).total_seconds() <= 30
    assert not Job.objects.filter(kind=FETCH_MEDIA, state="waiting", attempts__gt=0).exists()
    work()
    assert states() == ["skipped"] * 6


def test_a_reupload_is_dropped_but_episodes_that_share_tunes_are_kept(add, site):
    tune, length = samples(1)[:160_000], 23 * 16000
    first, second = (
        np.concatenate([tune, np.concatenate([samples(a), samples(b)])[:length], tune[::-1]])
        for a, b in ((2, 3), (4, 5))
    )
    copy = encoded(np.concatenate([np.zeros(7777, np.int16), first // 2]), "adts")
    links = [
        site.video("one", 2, clips.wav(first), ending="wav"),
        site.video("two", 4, clips.wav(second), ending="wav"),
        site.video("copy", 2, copy, ending="aac"),
    ]
    for _ in range(2):
        add(*links)
        work()
        assert states() == ["added", "added", "duplicate"]
        assert list(Recording.objects.values_list("status", flat=True)) == ["accepted"] * 2
    assert len(site.asked_for("/copy.aac")) == 1


def test_each_video_of_a_page_is_its_own_and_pictures_are_kept_on_request(add, site):
    site.video("a", 1, encoded(samples(1), "mp4", pictures=True), ending="mp4")
    site.video("b", 2)
    site.video("c", 3, clips.wav(np.zeros(600_000)), ending="wav")
    players = (player(f"/{it}", f"/{it[0]}.vtt") for it in ("a.mp4", "b.webm", "c.wav"))
    add(site.page("all", *players, title="../../x %(id)s"), options=["--video", "--max-mb", "1"])
    work()
    assert states() == ["listed", "added", "added", "failed"]
    assert "limit of 1 MB" in Wanted.objects.last().cause
    assert list(Origin.objects.order_by("pk").values_list("has_video", flat=True)) == [True, False]
    assert not list((add.folder.parent / "downloads").iterdir())


def test_a_removed_video_never_comes_back_by_any_address(add, site):
    link = site.video("a", 1)
    add(link)
    work()
    source = Source.objects.get()
    assert (source.is_owned, source.address) == (False, link)
    refused = batao("remove", source.media_id, "nothing")
    assert (refused.exit_code, Recording.objects.count()) == (1, 1)
    assert "Recordings erased: 1" in batao("remove", source.media_id).output
    add(link, f"{link}#t=5", options=["--recheck"])
    work()
    assert (states(), Recording.objects.count()) == (["removed"] * 2, 0)
    assert len(site.asked_for("/a.webm")) == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ytsearch5:news", "must start with http"),
        ("file:///talk.webm", "must start with http"),
        ("www.example.invalid/talk", "must start with http"),
        ("http://me:secret@127.0.0.1/", "password"),
        ("--version", "there is no file --version"),
        ("../outside.webm", "outside the sheet's folder"),
        ("link.webm", "outside the sheet's folder"),
        ("talk.webm,", "needs a domain"),
    ],
)
def test_a_bad_row_is_named_and_starts_nothing(add, row, cause):
    (outside := add.folder.parent / "outside.webm").write_bytes(clips.speech(1))
    (add.folder / "link.webm").symlink_to(outside)
    result = add(row)
    assert (result.exit_code, Job.objects.count()) == (1, 0)
    assert cause in result.output


def test_local_files_need_no_yt_dlp(add, site, monkeypatch):
    monkeypatch.setattr(sheet, "can_fetch", lambda: False)
    for name, take in (("a", 1), ("b", 2), ("c", 3), ("again", 1)):
        (add.folder / f"{name}.webm").write_bytes(clips.speech(take))
    for name, take in (("a.en-IN", 1), ("b.hi", 2), ("named", 3)):
        (add.folder / f"{name}.vtt").write_text(vtt(take))
    (add.folder / "a.rttm").write_text("SPEAKER a 1 0.0 9.0 <NA> <NA> host <NA> <NA>\n")
    rows = [
        "a.webm",
        "b.webm",
        "c.webm,Drama,named.vtt,auto,Radio",
        "again.webm,x,named.vtt",
        site.url,
    ]
    header = "File,Topic,Caption file,Caption kind,Channel"
    assert "1 turns" in add(*rows, header=header, options=["--dry-run"]).output
    assert not Wanted.objects.exists()
    for _ in range(2):
        assert "pip install" in add(*rows, header=header).output
        assert states() == ["added", "skipped", "added", "duplicate"]
    assert list(Origin.objects.order_by("pk").values_list("domain", "captions", "has_turns")) == [
        ("news", "manual", True),
        ("drama", "automatic", False),
    ]
    assert Origin.objects.get(domain="drama").video_channel == "Radio"
