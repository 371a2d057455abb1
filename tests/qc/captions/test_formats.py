"""Reading captions as they come."""

import json

import pytest

from qc.captions.formats import Unreadable, read_turns, read_words

ROLLING = """WEBVTT
Kind: captions
Language: en

00:00:00.160 --> 00:00:02.310 align:start position:0%
\x20
it<00:00:00.480><c> is</c><00:00:00.800><c> very</c>

00:00:02.310 --> 00:00:02.320 align:start position:0%
it is very
\x20

00:00:02.320 --> 00:00:03.000 align:start position:0%
it is very
very

00:00:03.000 --> 00:00:03.010 align:start position:0%
very
\x20

00:00:03.010 --> 00:00:04.000 align:start position:0%
very
very

00:00:04.000 --> 00:00:04.010 align:start position:0%
\x20
\x20

00:00:04.010 --> 00:00:06.000 align:start position:0%
\x20
[Music]

00:00:06.000 --> 00:00:06.010 align:start position:0%
[Music]
\x20

00:00:06.010 --> 00:00:08.000 align:start position:0%
[Music]
1984
"""
SAID = "it is very very very [music] 1984"


def said(text, name="a.srt"):
    return " ".join(word for *_, word in read_words(text.encode(), name))


def srt(*texts):
    return "\n".join(
        f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n"
        for n, text in enumerate(texts)
    )


def test_rolling_captions_give_each_word_once_with_its_time():
    words = read_words(ROLLING.encode(), "a.vtt")
    assert " ".join(word[2] for word in words) == SAID
    assert [word[:2] for word in words[:4]] == [[0.16, 0.48], [0.48, 0.8], [0.8, 2.31], [2.32, 3]]


@pytest.mark.parametrize(
    "saved",
    [
        ROLLING.replace("\n", "\r\n").encode("utf-8-sig"),
        ROLLING.encode("utf-16"),
        ROLLING.replace("\n \n", "\n\n").encode(),
        ROLLING.replace("\n \n", "\n").encode(),
        ROLLING.replace("it is very\n \n", "It is very\n \n").encode(),
    ],
    ids=["windows", "utf-16", "trimmed", "no blank lines", "one copy corrected"],
)
def test_rolling_captions_survive_an_editor(saved):
    assert read_words(saved, "a.vtt") == read_words(ROLLING.encode(), "a.vtt")


def test_rolling_captions_converted_to_srt():
    cues = ROLLING.replace(" align:start position:0%", "").split("\n\n")[1:]
    text = "\n\n".join(f"{n}\n{cue}" for n, cue in enumerate(cues, 1))
    text = text.replace("<00:00:00.480><c> is</c><00:00:00.800><c> very</c>", " is very")
    assert said(text.replace(".", ",")) == SAID


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["a b", "a b\nc d", "a b\nc d\ne", "c d\ne\nf"], "a b c d e f"),
        (["a", "a b", "a b\nc", "a b\nc d"], "a b c d"),
        (["No.", "No.", "No.", "Stop.\nNo.", "No.\nPlease."], "No. No. No. Stop. No. No. Please."),
        (["- <i>Tom &amp; I</i>\n-Yes, -5.", ">> ANN LEE: it&#39;s"], "Tom & I Yes, -5. it's"),
        (['{\\an8}<font color="red">3 < 4</font> R&D', "♪ la ♪", "7"], "3 < 4 R&D la 7"),
        (["[Door\nslams] oh [ __ ]", "(laughs)"], "[door_slams] oh [unclear] [laughs]"),
        (["নমস্কার, क्‍ष"], "নমস্কার, क्‍ष"),
    ],
)
def test_only_what_was_said_is_kept(cues, expected):
    assert said(srt(*cues)) == expected


def test_webvtt_ids_comments_and_doubled_cues_are_not_words():
    cue = "00:01.000 --> 00:02.000\n<v Ann><c.red>Hello</c> there\n\n"
    text = f"WEBVTT\n\n{cue}{cue}NOTE by\nsomeone\n\nsecond\n00:03.000 --> 00:04.000\nagain"
    assert read_words(text.encode(), "a") == [[1, 2, "Hello"], [1, 2, "there"], [3, 4, "again"]]


def test_json3_lines_end_where_the_next_begins():
    segs = [{"utf8": "so"}, {"utf8": " so", "tOffsetMs": 400}]
    events = [
        {"tStartMs": 0, "dDurationMs": 9000, "id": 1},
        {"tStartMs": 100, "dDurationMs": 5000, "segs": segs},
        {"tStartMs": 1990, "aAppend": 1, "segs": [{"utf8": "\n"}]},
        {"tStartMs": 2000, "dDurationMs": 900, "segs": [{"utf8": ">> so\non"}]},
    ]
    assert read_words(json.dumps({"events": events}).encode(), "a.json3") == [
        [0.1, 0.5, "so"],
        [0.5, 2, "so"],
        [2, 2.9, "so"],
        [2, 2.9, "on"],
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (srt("a", "b").replace("01,000 -->", "01,000 ->").encode(), "line 6: write a cue's times"),
        (srt("a", "b").replace("02,000", "00,500").encode(), "line 6: the cue ends before"),
        ((srt("a") + "\n2\nb\n").encode(), "line 5: this cue has no times"),
        (srt("a", "b").encode()[:-14], "line 6: write a cue's times"),
        (srt("café").encode("cp1252"), "line 3: not UTF-8"),
        (srt("\x1b[31mred").encode(), "line 3: it has a NUL or"),
        (srt("♪").encode(), "no words"),
        (b"<html>Sign in</html>", "not WebVTT, SRT or json3"),
        (b'{"events": [\n{"tStartMs"', "line 2: not valid JSON"),
        (b'{"events": [{"tStartMs": NaN, "segs": [{"utf8": "a"}]}]}', "event 1"),
    ],
)
def test_a_bad_file_names_its_fault(data, message):
    with pytest.raises(Unreadable, match=message):
        read_words(data, "a.srt")


def test_turns_are_those_of_one_recording():
    data = b"SPEAKER a 1 2 1 <NA> <NA> x <NA> <NA>\nSPEAKER b 1 0.1 0.2 <NA> <NA> y <NA> <NA>\n"
    assert read_turns(data, "b.rttm") == [[0.1, 0.3, "y"]]
    with pytest.raises(Unreadable, match="2 recordings"):
        read_turns(data, "c.rttm")
