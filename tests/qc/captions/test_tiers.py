import pytest

from qc.captions import tiers
from qc.scoring.formats import Unreadable

LONG = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 2.5
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "Asha"
        xmin = 0
        xmax = 2.5
        intervals: size = 2
        intervals [1]:
            xmin = 0
            xmax = 5e-1
            text = ""
        intervals [2]:
            xmin = 0.5
            xmax = 2.5
            text = "उसने ""हाँ"" कहा! 2"
    item [2]:
        class = "TextTier"
        name = "bell"
        xmin = 0
        xmax = 2.5
        points: size = 1
        points [1]:
            number = 0.9
            mark = "ding"
"""
SHORT = "\r\n".join(it.partition("= ")[2] for it in LONG.splitlines() if "= " in it)
ELAN = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MIME_TYPE="audio/x-wav" TIME_ORIGIN="100"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="400"/>
<TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="2400"/></TIME_ORDER>
<TIER TIER_ID="ref@A" PARTICIPANT="Asha"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>story.001</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="English" PARENT_REF="tx@A"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="a3" ANNOTATION_REF="a2">
<ANNOTATION_VALUE>yes</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="tx@A" PARENT_REF="ref@A"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1">
<ANNOTATION_VALUE>हाँ &amp; जी</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""


def speech(found):
    chosen, others = tiers.speech_in(found)
    return {it.speaker: it.intervals for it in chosen}, others


def textgrid(named):
    lines = ['"ooTextFile" "TextGrid" 0 9 <exists>', len(named)]
    for name, intervals in named.items():
        lines.append(f'"IntervalTier" "{name}" 0 9 {len(intervals)}')
        lines += [f'{start} {end} "{text}"' for start, end, text in intervals]
    return tiers.read_textgrid("\n".join(map(str, lines)).encode(), "a.TextGrid")


@pytest.mark.parametrize("text", [LONG, SHORT])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_textgrid_in_each_form(text, encoding):
    found = tiers.read_textgrid(text.encode(encoding), "a.TextGrid")
    assert speech(found) == ({"Asha": [(0.5, 2.5, 'उसने "हाँ" कहा! 2')]}, ["bell"])


def test_elan_text_takes_the_times_and_the_speaker_of_the_tier_that_it_refers_to():
    found = tiers.read_elan(ELAN.encode(), "a.eaf")
    assert speech(found) == ({"Asha": [(0.5, 2.5, "हाँ & जी")]}, ["ref@A", "English"])


@pytest.mark.parametrize(
    ("numbers", "text", "translation"),
    [("A_phrase-segnum-en", "A_word-txt-hi", "A_phrase-gls-en"), ("ref@A", "orth@A", "ft-eng@A")],
)
def test_elan_sentence_numbers_and_translations_are_not_speech(numbers, text, translation):
    named = ELAN.replace("ref@A", numbers).replace("tx@A", text).replace("English", translation)
    found = tiers.read_elan(named.replace("Asha", "***").encode(), "a.eaf")
    assert speech(found) == ({"A": [(0.5, 2.5, "हाँ & जी")]}, [numbers, translation])


def test_an_aligners_words_become_phrases_and_its_phones_are_left():
    words = [(0, 1, "one"), (1, 2, "two"), (2, 3, "sil"), (3, 4, "three")]
    found = textgrid({"p 1 - words": words, "p 1 - phones": [(0, 1, "W")]})
    assert speech(found) == ({"p 1": [(0, 2, "one two"), (3, 4, "three")]}, ["p 1 - phones"])


@pytest.mark.parametrize(
    ("named", "speakers"),
    [
        ({"A": [(0, 1, "x")], "B": [(1, 2, "y")]}, ["A", "B"]),
        ({"A": [(0, 1, "x")], "English": [(0, 1, "y")]}, ["A"]),
        ({"topic": [(0, 9, "food")], "transcript": [(0, 1, "x")], "words": [(0, 2, "x")]}, [""]),
        ({"ORT-MAU": [(0, 2, "one")], "MAU": [(0, 1, "w")], "vowel": [(1, 2, "V")]}, [""]),
    ],
)
def test_only_people_are_speakers(named, speakers):
    assert list(speech(textgrid(named))[0]) == speakers


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LONG[:400], "cut short"),
        (LONG.replace("xmin = 0.5", "xmin = 0,5"), "line 22: a number such as 1.5 is missing"),
        (LONG.replace("size = 2\nitem", "size = 1\nitem"), "more tiers or intervals"),
        ("ooBinaryFile", "is binary"),
    ],
)
def test_a_damaged_textgrid_is_refused_with_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        tiers.read_textgrid(text.encode(), "a.TextGrid")
