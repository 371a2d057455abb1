"""The info dicts here have the shapes that yt-dlp's YouTube extractor gives them."""

import pytest
from yt_dlp.extractor.peertube import PeerTubeIE

from collector.ingest.media import tracks
from collector.ingest.media.downloader import Downloader
from collector.ingest.media.outcomes import Failed, Live, Skipped


def track(query, endings=("json3", "srv1", "ttml", "srt", "vtt")):
    return [{"ext": it, "url": f"/api/timedtext?v=x&{query}&fmt={it}"} for it in endings]


def sound(name, language=None, preference=-1, kbps=50, **more):
    about = {"acodec": "opus", "vcodec": "none", "protocol": "https", "abr": kbps}
    return (
        about | {"format_id": name, "language": language, "language_preference": preference} | more
    )


SPOKEN = {"bn-orig": track("lang=bn&kind=asr"), "bn": track("lang=bn&kind=asr")}


@pytest.mark.parametrize(
    ("manual", "automatic", "kind"),
    [
        ({"bn": track("lang=bn")}, SPOKEN, "manual"),
        ({"bn-IN": track("lang=bn-IN")}, {}, "manual"),
        ({"bn-nP7-2PuUl7o": track("lang=bn&name=CC1")}, {}, "manual"),
        ({"en": track("lang=en"), "live_chat": [{"ext": "json"}]}, SPOKEN, "automatic"),
        ({}, {"bn": track("lang=en&kind=asr&tlang=bn") + track("lang=bn&kind=asr")}, "automatic"),
    ],
)
def test_an_untranslated_track_is_chosen_and_a_manual_one_first(manual, automatic, kind):
    chosen = tracks.caption_track({"subtitles": manual, "automatic_captions": automatic}, "bn")
    assert (chosen.kind, chosen.info["ext"]) == (kind, "json3")
    assert "tlang" not in chosen.info["url"]


@pytest.mark.parametrize(
    ("manual", "automatic", "cause"),
    [
        ({}, {"en-orig": track("lang=en"), "bn": track("lang=en&tlang=bn")}, "auto-translated"),
        ({"en": track("lang=en")}, {"bn-en": track("lang=en&tlang=bn")}, "auto-translated"),
        ({}, {"en-bn": track("lang=bn&tlang=en"), "bnt": track("lang=bnt")}, "no captions in bn"),
        ({"bn-Latn": track("lang=bn-Latn")}, {}, "another script"),
        ({"bn": track("lang=bn", ["ttml"])}, {}, "not WebVTT"),
        ({None: track("")}, None, "no captions in bn"),
    ],
)
def test_other_tracks_do_not_count(manual, automatic, cause):
    with pytest.raises(Skipped, match=cause):
        tracks.caption_track({"subtitles": manual, "automatic_captions": automatic}, "bn")


def test_a_dubbed_video_gives_its_original_audio():
    formats = [
        sound("251-0", "en-US", 5, format_note="English - dubbed-auto"),
        sound("251-1", "bn-desc", -10),
        sound("249-drc", "bn", 10),
        sound("251-2", "bn", 10, kbps=130),
        sound("249-2", "bn", 10, kbps=52),
        sound("249-3", "bn-IN", kbps=48),
        sound("18", "en-US", 5, vcodec="avc1", height=360),
    ]
    for with_pictures in (False, True):
        assert (
            tracks.media_format({"formats": formats}, "bn", with_pictures)["format_id"] == "249-2"
        )


@pytest.mark.parametrize(
    ("formats", "cause"),
    [
        ([sound("0", "en-US", 10), sound("1", "bn")], "original audio is in en-US, not bn"),
        ([sound("0", "en", 10, has_drm=True), sound("1", "bn", 5)], "original audio is in en,"),
        ([sound("0", "en", 10), sound("18", vcodec="avc1")], "original audio is in en,"),
        ([sound("0", "bn"), sound("1", "bn", format_note="bn - dubbed-auto")], "automatic dub"),
        ([sound("0", "bn", 5, url="/play?xtags=acont%3Ddubbed-auto%3Alang%3Dbn")], "automatic dub"),
        ([sound("0", "en"), sound("1", "hi")], "its audio is in en, hi, not bn"),
    ],
)
def test_a_dub_or_another_language_is_skipped(formats, cause):
    with pytest.raises(Skipped, match=cause):
        tracks.media_format({"formats": formats}, "bn", False)


def test_a_dub_never_stands_in_for_an_original_that_cannot_be_fetched():
    formats = [sound("0", "bn", 10, has_drm=True), sound("1", "bn-IN")]
    with pytest.raises(Failed, match="no audio that can be fetched"):
        tracks.media_format({"formats": formats}, "bn", False)


def test_pictures_come_only_when_asked_for_and_with_sound_in_the_same_file():
    formats = [
        sound("249"),
        sound("133", acodec="none", vcodec="avc1", height=240),
        sound("18", vcodec="avc1", height=360),
        sound("22", vcodec="avc1", height=720),
    ]
    assert tracks.media_format({"formats": formats}, "bn", False)["format_id"] == "249"
    assert tracks.media_format({"formats": formats}, "bn", True)["format_id"] == "18"


@pytest.mark.parametrize("status", ["is_live", "is_upcoming", "post_live"])
def test_a_live_stream_is_passed_over(status):
    tracks.refuse_live({"live_status": "was_live"})
    with pytest.raises(Live):
        tracks.refuse_live({"live_status": status})


def test_a_site_that_lists_captions_only_when_asked_is_asked(monkeypatch, tmp_path):
    answers = {
        "": {"name": "A talk", "files": [{"fileUrl": "https://127.0.0.1/talk.mp4"}]},
        "captions": {"data": [{"language": {"id": "bn"}, "captionPath": "/talk.vtt"}]},
    }
    monkeypatch.setattr(PeerTubeIE, "_call_api", lambda _, _host, _id, path, **__: answers[path])
    monkeypatch.chdir(tmp_path)
    with Downloader(int, 0) as downloader:
        video = downloader.look_up(f"peertube:127.0.0.1:{'a' * 22}")
    assert tracks.caption_track(video, "bn").info["url"] == "https://127.0.0.1/talk.vtt"
    assert not any(tmp_path.glob("*.vtt"))
