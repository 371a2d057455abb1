import pytest
from django.core.files.base import ContentFile

from collector.core.storage import files
from collector.recordings.models import Origin
from collector.releases.models import Archive
from collector.statistics import snapshots
from collector.transcripts import strata
from tests.support.factories import make_campaign, make_staff
from tests.support.releases import finished_archive, licensed, make_speaker, make_take, make_video
from tests.support.transcripts import assign

TALK = [[0, 2, "good evening", "0"], [1, 3, "thank you", "1"]]


@pytest.fixture
def campaign(db):
    return licensed(make_campaign(size=1))


@pytest.fixture
def console(campaign, client):
    client.force_login(make_staff(campaign, "coordinator"))
    return f"/console/{campaign.slug}/"


def test_a_source_is_listed_and_removed(campaign, client, console):
    video = make_video(campaign, "v1", TALK, name="<b>News</b>")
    make_video(campaign, "v2", TALK)
    speaker = make_speaker(campaign, imported_as=f"{video.source_id}:anna", age_band="30-39")
    finished_archive(campaign, "sstt")
    listed = client.get(f"{console}sources/?words=v1").text
    assert all(part in listed for part in ["&lt;b&gt;News", "1 accepted", "Sources (1)"])
    assert "Choose a source" in client.post(f"{console}sources/remove", follow=True).text
    after = client.post(f"{console}sources/remove", {"source": video.source_id}, follow=True)
    assert "Removed on" in after.text
    assert campaign.recordings.get().source.media_id == "v2"
    assert "<code>v1</code>" in client.get(f"{console}releases/1/").text
    speaker.refresh_from_db()
    assert (speaker.age_band, speaker.answers, "anna" in speaker.imported_as) == ("", {}, False)


def test_the_page_leaves_unowned_audio_out_unless_told(campaign, client, console):
    client.post(f"{console}releases/", {"layout": "sstt", "form": "whole"})
    client.post(f"{console}releases/", {"layout": "sstt", "form": "whole", "audio": "all"})
    assert [archive.audio for archive in Archive.objects.order_by("pk")] == ["owned", "all"]


def test_the_editor_gets_the_video_and_the_kind_of_text(campaign, client):
    video, reviewer = make_video(campaign, "v1", TALK), make_staff(campaign, "reviewer")
    files.save(video.original_name, ContentFile(b"\0\0\0\x18ftypisom and so on"))
    assign(video, reviewer)
    client.force_login(reviewer)
    url = f"/api/v1/campaigns/{campaign.slug}/transcripts/{video.uuid}"
    assert client.get(url).json()["video"] is None
    assert client.get(f"{url}/video").status_code == 409
    Origin.objects.update(has_video=True)
    opened = client.get(url).json()
    assert opened["machine"]["kind"] == "captions"
    part = client.get(opened["video"], headers={"Range": "bytes=8-11"})
    assert (part.status_code, part["Content-Type"], part.getvalue()) == (206, "video/mp4", b"isom")
    client.force_login(make_staff(campaign, "volunteer"))
    assert client.get(opened["video"]).status_code in (403, 404)


def test_console_pages_with_imports(campaign, client, console):
    video = make_video(campaign, "v1", TALK)
    speaker = make_speaker(campaign, imported_as="1:anna")
    take = make_take(speaker, source=video.source, consent=None)
    campaign.recordings.update(status="held")
    assert '<span class="tag">imported</span>' in client.get(f"{console}speakers/").text
    assert "earns no pay" in client.get(f"{console}speakers/{speaker.pk}/").text
    assert client.get(console).context["progress"].total.speakers == 0
    for held in (video, take):
        case = client.get(f"/api/v1/campaigns/{campaign.slug}/review/recordings/{held.uuid}").json()
        assert (case["task"], case["short_s"]) == ("held", None)


def test_statistics_and_strata_by_domain_and_captions(campaign):
    news = make_video(campaign, "v1", TALK, 6)
    drama = make_video(campaign, "v2", TALK[:1], 4, domain="drama", captions="automatic")
    own = make_take(make_speaker(campaign))
    tables = {table.key: table.rows for table in snapshots.current(campaign).tables}
    assert tables["media-domain"] == [
        ["news", 0.0, 1, 40.0, 2, 0.0, 10.0, 0.5, 2, 0],
        ["drama", 0.0, 1, 30.0, 1, 100.0, 0.0, 0.5, 2, 0],
    ]
    assert [row[0] for row in tables["media-captions"]] == ["Manual", "Automatic"]
    assert dict(tables["totals"])["Speakers"] == 1
    assert {"media-domain", "media-captions"} <= strata.dimensions(campaign).keys()
    groups = strata.groups_of(campaign, campaign.recordings.all(), "media-domain")
    assert groups == {news.pk: "news", drama.pk: "drama", own.pk: strata.UNKNOWN}
