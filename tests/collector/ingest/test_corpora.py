"""Small copies of the layouts in which public corpora ship. The readers never open the audio."""

import io

import openpyxl
import pytest

from collector.ingest import layouts
from collector.ingest.items import NotRead, Person
from qc.files import InputError


def said(items):
    return [(it.text, it.speaker and it.speaker.key, it.split) for it in items]


def test_librispeech_has_its_readers_and_their_genders(read):
    speakers = """; Some pipe(|) separated metadata about all LibriVox readers
;
; reader_id: the ID of the reader in the LibriVox's database
;ID  |SEX| SUBSET           |MINUTES| NAME
19   | F | train-clean-100  | 25.19 | A Reader
60   | M | dev-other        | 20.18 | |AB|Reader
"""
    _, items, notes = read(
        {
            "SPEAKERS.TXT": speakers,
            "CHAPTERS.TXT": ";ID |READER|MINUTES\n198 | 19 | 3.1\n",
            "README.TXT": "About the corpus",
            "train-clean-100/19/198/19-198.trans.txt": "19-198-0000 THE AUDIO FILE\n",
            "train-clean-100/19/198/19-198-0000.flac": "",
            "dev-other/60/7/60-7.trans.txt": "60-7-0001 YES\n",
            "dev-other/60/7/60-7-0001.flac": "",
        }
    )
    assert said(items) == [("YES", "60", "dev"), ("THE AUDIO FILE", "19", "train")]
    assert [it.speaker for it in items] == [Person("60", "male"), Person("19", "female")]
    assert notes == 'the column(s) "SUBSET", "MINUTES", "NAME" | the whole .txt file'


def test_mls_has_its_readers_and_their_genders(read):
    header = " SPEAKER | GENDER | PARTITION | MINUTES | BOOK ID | TITLE | CHAPTER\n"
    _, [item], notes = read(
        {
            "metainfo.txt": f"{header} 10 | F | test | 2.5 | 20 | A book | One\n",
            "test/transcripts.txt": "10_20_000000\tein wort\n",
            "test/segments.txt": "10_20_000000\tbook.mp3\t1.0\t9.0\n",
            "test/audio/10/20/10_20_000000.opus": "",
        }
    )
    assert (item.text, item.speaker, item.split) == ("ein wort", Person("10", "female"), "test")
    assert notes.endswith('"CHAPTER" | the whole .txt file')


def test_openslr_has_a_table_for_each_gender(read):
    _, items, notes = read(
        {
            "line_index_female.tsv": 'taf_01_99\tmissing\ntaf_01_11\t"ஒன்று\n',
            "line_index_male.tsv": "tag_02_22\t\tஇரண்டு\n",
            "taf_01_11.wav": "",
            "wavs/tag_02_22.wav": "",
        }
    )
    assert [(it.text, it.speaker) for it in items] == [
        ('"ஒன்று', Person("taf_01", "female")),
        ("இரண்டு", Person("tag_02", "male")),
    ]
    assert notes == "taf_01_99 is missing"


@pytest.mark.parametrize(
    ("name", "table", "right"),
    [
        ("utt_spk_text.tsv", "a\t16cfb\tএক\n", ("এক", None, "16cfb")),
        ("line_index.csv", "EN0001, a, Well, yes\n", ("Well, yes", None, None)),
        (
            "metadata.csv",
            'a|"In 1850, he|"In eighteen fifty, he\n',
            ('"In 1850, he', '"In eighteen fifty, he', None),
        ),
        ("metadata.csv", "a|the audio file\n", ("the audio file", None, None)),
        ("list.csv", 'a.wav,"one, two"\r\n\r\n', ("one, two", None, None)),
        ("list.csv", "a,it cost 1,000, he said\nb,x\n", ("it cost 1,000, he said", None, None)),
        ("list.tsv", 'a\t"one two\r\n\r\nthree"\r\n', ("one two\n\nthree", None, None)),
        ("list.tsv", 'a\t"one two\nb\tthree four"\n', ('"one two', None, None)),
        ("list.csv", 'a|"1 of\nus"|"one of\nus"\n', ("1 of\nus", "one of\nus", None)),
        ("transcription.txt", "a one two\n", ("one two", None, None)),
        ("line_index.tsv", "file\tspeaker\ttext\na\ts\tone\n", ("one", None, "s")),
        (
            "m.csv",
            "file,text,verbatim,normalized\na,x,gonna,going to\n",
            ("gonna", "going to", None),
        ),
        ("m.csv", "file,notes\na,too much noise\n", (None, None, None)),
        ("m.csv", "file,normalized\na,going to\n", ("going to", None, None)),
    ],
)
def test_a_table_gives_its_texts_and_speaker(read, name, table, right):
    _, [item], _ = read({"wavs/a.wav": "", name: table})
    assert (item.text, item.standard_text, item.speaker and item.speaker.key) == right


def test_a_column_that_is_guessed_to_be_text_is_reported(read):
    _, _, notes = read({"a.wav": "", "m.csv": "a,too much noise\n"})
    assert "its second column is the transcript" in notes


@pytest.mark.parametrize("note", ["a is very noisy\n", "a.wav\t1.5\n"])
def test_a_note_that_looks_like_a_table_does_not_replace_text_beside_the_audio(read, note):
    _, [item], notes = read({"a.wav": "", "a.txt": "one", "notes.txt": note})
    assert (item.text, notes) == ("one", "the whole .txt file")


def test_one_part_of_openslrs_audio_is_read_with_the_whole_table(read):
    table = "".join(f"{number}\ts\tএক\n" for number in range(50))
    _, [item], _ = read({"data/49.flac": "", "utt_spk_text.tsv": table})
    assert (item.text, item.speaker.key) == ("এক", "s")


def test_fleurs_has_two_texts_a_split_and_a_language(read):
    line = '7\t123.wav\t"जी" हाँ।\tजी हाँ\tज ी | ह ा ँ |\t16000\tFEMALE\n'
    _, [item], notes = read({"hi_in/dev.tsv": line, "hi_in/audio/dev/123.wav": "", "7.wav": ""})
    assert (item.text, item.standard_text) == ('"जी" हाँ।', "जी हाँ")
    assert (item.path.name, item.split, item.language) == ("123.wav", "dev", "hi")
    assert "the column(s) 1, 5, 6" in notes


@pytest.mark.parametrize("table", ["a|asha|some words\n", "a.wav,asha\n", "a\tx\ty\tsome words\n"])
def test_columns_that_could_be_anything_are_not_guessed(read, table):
    with pytest.raises(InputError, match=r"has no header, and its \d columns could be"):
        read({"a.wav": "", "metadata.csv": table})


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("speakers.csv", "ID,Speaker name,Sex,Age,Village\np1,Asha,F,23,Pali\n"),
        ("info/people.tsv", "Round 1\nspeaker_id\tgender\tage\tvillage\np1\tf\t23 years\tPali\n"),
        ("speakers.json", '{"p1": {"gender": "female", "age": 23, "village": "Pali"}}'),
    ],
)
@pytest.mark.parametrize("chosen", ["", "m.csv"])
def test_a_table_of_speakers_gives_their_profiles(read, name, table, chosen):
    sheet = "file,speaker,text\na,p1,one\nb,p2,two\n"
    _, items, notes = read({"a.wav": "", "b.wav": "", "m.csv": sheet, name: table}, chosen)
    assert (items[0].speaker.gender, items[0].speaker.age_band) == ("female", "23")
    assert (list(items[0].speaker.answers.values()), items[1].speaker) == (["Pali"], Person("p2"))
    assert "no table of speakers lists its speaker (1 such" in notes


def test_a_workbook_may_keep_its_speakers_on_another_sheet(read):
    book = openpyxl.Workbook()
    for title, rows in {
        "Takes": [["file", "speaker", "text"], ["a", "p1", "one"]],
        "People": [["speaker", "gender"], ["p1", "f"]],
        "Diary": [["It rained."]],
    }.items():
        list(map(book.create_sheet(title).append, rows))
    book.save(file := io.BytesIO())
    _, [item], notes = read({"a.wav": "", "all.xlsx": file.getvalue()})
    assert (item.text, item.speaker, notes) == ("one", Person("p1", "female"), 'the sheet "Diary"')


def test_a_folder_named_after_a_listed_speaker_is_theirs(read):
    _, [item], notes = read({"wav/p1/1.wav": "", "speakers.csv": "speaker,sex\np1,m\n"})
    assert (item.speaker, notes) == (Person("p1", "male"), "")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        *[(["18 - 30"], "18-30"), (["60+"], "60+"), (["60 and above"], "60+")],
        *[(["Under 18"], "<18"), (["20s"], "20-29"), (["23.0"], "23"), (["old"], "")],
        *[(["23", "24"], "20-29"), (["29", "30"], ""), (["18-30", "60+"], "")],
    ],
)
def test_an_age_is_kept_as_given(read, written, kept):
    rows = "".join(f"{number},s,{age},x\n" for number, age in enumerate(written))
    audio = {f"{number}.wav": "" for number in range(len(written))}
    _, items, notes = read(audio | {"m.csv": f"file,speaker,age,text\n{rows}"})
    assert (items[0].speaker.age_band, bool(notes)) == (kept, not kept)


def test_stm_gives_timed_text_and_a_recording_for_each_side_of_a_call(read):
    stm = """;; A comment
talk 1 inter_segment_gap 0 1 <o,,unknown> ignore_time_segment_in_scoring
talk 1 asha 1 2.5 <o,f0,female> one two
call A p 0 1 hello
call B q 0.5 2 yes
gone 1 r 0 1 lost
"""
    _, items, notes = read({"sph/talk.sph": "", "call.wav": "", "stm/all.stm": stm})
    assert [(it.speaker, it.pieces) for it in items if it.path.name == "talk.sph"] == [
        (Person("asha", "female"), [[1, 2.5, "one two", "asha"]])
    ]
    assert [it.speaker.key for it in items if it.path.name == "call.wav"] == ["p", "q"]
    assert notes == "the lines of STM for audio that is missing"


def test_a_line_in_two_stm_files_is_said_once(read):
    _, [item], _ = read({"a.wav": ""} | dict.fromkeys(["a.stm", "all.stm"], "a 1 p 0 1 hello"))
    assert item.pieces == [[0, 1, "hello", "p"]]


def test_text_in_another_folder_is_taken_only_if_its_name_is_unique(read):
    audio = dict.fromkeys(["wav/a.wav", "p/1.wav", "q/1.wav"], "")
    _, items, notes = read(audio | {"txt/A.txt": "one", "p/1.wav.txt": "two", "txt/1.txt": "whose"})
    assert ([it.text for it in items], notes) == (["two", None, "one"], "the whole .txt file")


@pytest.mark.parametrize(
    ("table", "speakers"),
    [
        ({}, ["A", "A"]),
        ({"m.csv": "file,speaker\na,p\nb,q\n"}, ["p", "q"]),
        ({"speakers.csv": "speaker,sex\np,m\nq,f\n"}, ["p", "q"]),
    ],
)
def test_a_label_is_one_person_only_if_nothing_says_more_and_is_then_reported(
    read, table, speakers
):
    stm = "a 1 A 0 1 one\nb 1 A 0 1 two\n"
    _, items, notes = read({"p/a.wav": "", "q/b.wav": "", "all.stm": stm} | table)
    assert [it.speaker.key for it in items] == speakers
    assert ('"A" is one person' in notes) == (not table)


def test_two_people_in_one_file_are_turns_and_nobodys_recording(read):
    _, [item], _ = read({"a.wav": "", "a.stm": "a 1 p 0 1 hello\na 1 q 1 2 yes\n"})
    assert (item.speaker, item.turns) == (None, [[0, 1, "p"], [1, 2, "q"]])


@pytest.mark.parametrize("name", ["a.TextGrid", "a.eaf", "a.stm"])
def test_audio_whose_text_is_damaged_waits_for_a_later_run(read, name):
    _, items, notes = read({"a.wav": "", "b.wav": "", name: "a 1 oops"})
    assert ([it.key for it in items], name in notes) == (["b.wav"], True)


def test_timits_sample_numbers_are_not_words(read):
    texts = {"a.TXT": "0 46797 A bus came.", "b.txt": "0 10 is the score"}
    _, items, _ = read({"a.WAV": "", "b.wav": ""} | texts)
    assert [it.text for it in items] == ["A bus came.", "0 10 is the score"]


def test_whatever_is_not_read_is_reported_once(read, tmp_path):
    others = {f"{name}.srt": "" for name in "abcde"} | {"a.txt": "other words", "a.jpg": ""}
    sheet = "file,speaker,text,mood,\na,s,one,glad,stray\nb,s,,sad,\n"
    _, items, _ = read({"a.wav": "", "b.wav": "", "b.lab": "two", "m.csv": sheet} | others)
    assert [it.text for it in items] == ["one", "two"]
    assert list(layouts.read(tmp_path / "corpus")[1])[2:] == [
        NotRead("m.csv", 'the column(s) "mood"'),
        NotRead("m.csv, line 2", "column 5, which has no heading"),
        NotRead("a.srt, b.srt, c.srt and 2 more", "the whole .srt file"),
        NotRead("a.txt", "the whole .txt file"),
    ]


def test_a_channel_that_is_a_name_is_a_videos(read):
    _, [item], _ = read({"a.wav": "", "m.csv": "file,channel,speaker,text\na,Village News,s,x\n"})
    assert (item.channel, item.video_channel) == (None, "Village News")
