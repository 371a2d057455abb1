"""Chooses a video's caption track and its audio, from what yt-dlp says of it."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from collector.ingest.media.outcomes import Failed, Live, Skipped

Info = dict[str, Any]

CAPTION_FORMATS = ("json3", "vtt", "srt")  # The first times each word, and repeats none.
PROTOCOLS = ("http", "https", "m3u8", "m3u8_native", "http_dash_segments")  # These need no ffmpeg.
ENOUGH_KBPS, ENOUGH_HEIGHT = 48, 240
ORIGINAL, DESCRIPTIVE = 10, -10  # YouTube's values of `language_preference`.
AUTOMATIC_DUB = "dubbed-auto"  # YouTube's mark, in a track's name or address.
OLD_CODES = {"iw": "he", "in": "id", "ji": "yi"}


@dataclass(frozen=True)
class Video:
    """A video's identity and description, from its site or its local file."""

    site: str
    media_id: str
    title: str
    address: str = ""
    channel: str = ""

    @property
    def key(self) -> str:
        return f"media:{self.site[:60]}:{self.media_id}"


@dataclass(frozen=True)
class Track:
    kind: str  # "manual" or "automatic"
    info: Info


def caption_track(video: Info, language: str) -> Track:
    """Return the best captions in the language, manual before automatic, or raise Skipped."""
    cause = f"it has no captions in {language}"
    for kind, group in (("manual", "subtitles"), ("automatic", "automatic_captions")):
        usable = []
        for tag, tracks in (video.get(group) or {}).items():
            for track in tracks if is_language(tag, language) else ():
                if _is_translated(track, language):
                    cause = f"its captions in {language} are auto-translated"
                elif is_in_another_script(tag, language):
                    cause = f"its captions are in another script ({tag})"
                elif track.get("ext") in CAPTION_FORMATS:
                    usable.append(track)
                else:
                    cause = f"its captions in {language} are not WebVTT, SRT or json3"
        if usable:
            return Track(kind, min(usable, key=lambda it: CAPTION_FORMATS.index(it["ext"])))
    raise Skipped(cause)


def media_format(video: Info, language: str, with_pictures: bool) -> Info:
    """Return the smallest good file in the language, or raise Skipped if that would be a dub.

    Sound and pictures are never merged.
    """
    with_audio = [it for it in video.get("formats") or [] if it.get("acodec") != "none"]
    with_audio = [it for it in with_audio if it.get("language_preference") != DESCRIPTIVE]
    with_audio = _without_dubs(with_audio, language)
    usable = [it for it in with_audio if it.get("protocol") in PROTOCOLS and not it.get("has_drm")]
    if not usable:
        raise Failed("it offers no audio that can be fetched")
    spoken = [it for it in usable if is_language(it.get("language"), language)]
    if not spoken:
        if others := sorted({it.get("language") or "und" for it in usable} - {"und"}):
            raise Skipped(f"its audio is in {', '.join(others)}, not {language}")
        spoken = usable
    spoken = [it for it in spoken if it.get("language_preference") == ORIGINAL] or spoken
    pictured = [it for it in spoken if it.get("vcodec") != "none"]
    # Of an HLS stream only the sound is kept.
    if with_pictures and (whole := [it for it in pictured if it["protocol"].startswith("http")]):
        return min(whole, key=_picture_cost)
    if sound := [it for it in spoken if it.get("vcodec") == "none"]:
        return min(sound, key=_sound_cost)
    return min(pictured, key=_picture_cost)


def refuse_live(video: Info) -> None:
    if video.get("is_live") or video.get("live_status") in ("is_live", "is_upcoming", "post_live"):
        raise Live("it is a live stream")


def is_language(tag: str | None, language: str) -> bool:
    """Return whether a tag names the language: bn, bn-IN and bn-orig are all bn."""
    first, second = (re.split("[-_]", (text or "").lower())[0] for text in (tag, language))
    return OLD_CODES.get(first, first) == OLD_CODES.get(second, second)


def is_in_another_script(tag: str, language: str) -> bool:
    """Return whether a tag such as hi-Latn asks for Latin letters and the language does not."""
    return "latn" in tag.lower().split("-") and "latn" not in language.lower()


def _without_dubs(formats: list[Info], language: str) -> list[Info]:
    """Drop the dubbed tracks, or raise Skipped if only a dub is in the language.

    yt-dlp says which track is the original, but not who or what spoke the others.
    """
    marked = {it.get("language") for it in formats if it.get("language_preference") == ORIGINAL}
    originals = sorted(filter(None, marked))
    if originals and not any(is_language(tag, language) for tag in originals):
        raise Skipped(f"its original audio is in {', '.join(originals)}, not {language}")
    if originals:
        return [it for it in formats if it.get("language") in (None, *originals)]
    for each in formats:
        is_automatic = AUTOMATIC_DUB in f"{each.get('format_note')} {each.get('url')}"
        if is_automatic and is_language(each.get("language") or language, language):
            raise Skipped("its audio is an automatic dub")
    return formats


def _is_translated(track: Info, language: str) -> bool:
    """Tell from its address whether a track is auto-translated.

    Its name does not tell: plain "bn" can be English speech, translated.
    """
    query = parse_qs(urlsplit(track.get("url") or "").query)
    is_youtube = "timedtext" in (track.get("url") or "")
    spoken = query.get("lang", [language])[-1] if is_youtube else language
    return "tlang" in query or not is_language(spoken, language)


def _sound_cost(choice: Info) -> tuple[bool, bool, float]:
    kbps = choice.get("abr") or choice.get("tbr") or 0
    is_compressed = str(choice.get("format_id")).endswith("-drc")  # Its dynamic range.
    return is_compressed, kbps < ENOUGH_KBPS, abs(kbps - ENOUGH_KBPS)


def _picture_cost(choice: Info) -> tuple[bool, float, float]:
    height = choice.get("height") or 0
    return height < ENOUGH_HEIGHT, abs(height - ENOUGH_HEIGHT), choice.get("tbr") or 0
