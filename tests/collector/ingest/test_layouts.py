"""The readers, on collections that Batao did not write. They never open the audio."""

import json
import os

import pytest

from collector.ingest import layouts
from collector.ingest.items import Person
from qc.files import InputError

CV = "client_id\tpath\tsentence\tage\tgender\n"


@pytest.mark.parametrize(
    ("name", "table"),
    [
        (
            "m.csv",
            "File Name,Speaker,Sex,Your Village,Phone,Transcript\na.wav,007,F,Pali,98,hi there\n",
        ),
        (
            "m.csv",
            "Round one\n\nfile;speaker;gender;village;text\r\na;007;female;Pali;hi there\r\n",
        ),
        (
            "m.json",
            '[{"audio": "a.wav", "speaker": "007", "sex": "f", "village": "Pali", '
            '"text": "hi there"}]',
        ),
    ],
)
def test_a_table_gives_text_and_only_the_profile_that_was_asked_for(read, name, table):
    _, [item], problems = read({"a.wav": "", name: table})
    assert (item.path.name, item.text) == ("a.wav", "hi there")
    assert problems == ('the column(s) "Phone"' if "Phone" in table else "")
    assert (item.speaker.key, item.speaker.gender) == ("007", "female")
    assert list(item.speaker.answers.values()) == ["Pali"]


def test_text_under_an_unknown_heading_is_not_dropped_silently(read):
    _, _, problems = read({"a.wav": "", "m.json": '[{"file": "a.wav", "label": "hi"}]'})
    assert 'no column is headed "transcript". If one of "label" is' in problems


def test_ids_stay_the_same_when_a_second_table_arrives(read):
    _, [first], _ = read({"a.wav": "", "train.csv": "id,file,text\n1,a.wav,one\n"})
    _, both, _ = read({"b.wav": "", "test.csv": "id,file,text\n1,b.wav,two\n"})
    assert {(item.key, item.split) for item in both} == {(first.key, "train"), ("b.wav", "test")}


def test_kaldi_segments_are_read_and_a_command_is_never_run(read, tmp_path):
    layout, items, problems = read(
        {
            "a.wav": "",
            "wav.scp": f"r1 a.wav\nr2 touch {tmp_path}/ran |\n",
            "segments": "u1 r1 0.5 2\nu2 r1 2 -1\nu3 r2 0 1\n",
            "text": "u1 one\nu2 two words\nu3 three\n",
            "utt2spk": "u1 s\nu2 s\nu3 s\n",
            "spk2gender": "s m\n",
        }
    )
    assert [(it.span, it.text) for it in items] == [((0.5, 2), "one"), ((2, None), "two words")]
    assert (layout, items[0].speaker) == ("kaldi", Person("s", "male"))
    assert "is a command, which is never run" in problems
    assert not (tmp_path / "ran").exists()


def test_common_voice_keeps_raw_quotes_and_takes_each_good_clip_once(read):
    first, second = 'c1\ta.mp3\t"Go, he said\tfourties\tmale_masculine\n', "c2\tb.mp3\ttwo\t\t\n"
    clips = {f"clips/{name}.mp3": "" for name in "abc"}
    tables = {"test.tsv": CV + first, "validated.tsv": CV + first + second}
    layout, items, problems = read(clips | tables | {"invalidated.tsv": CV + "c\tc.mp3\tno\t\t\n"})
    assert [(it.text, it.split) for it in items] == [('"Go, he said', "test"), ("two", "")]
    assert (layout, items[0].speaker) == ("commonvoice", Person("c1", "male", "40-49"))
    assert "voted them down" in problems


def test_a_nemo_manifest_from_another_machine_finds_its_audio(read):
    line = {"audio_filepath": "/data/set/wav/a.wav", "offset": 1.5, "duration": 2, "text": "hi"}
    layout, [item], _ = read({"wav/a.wav": "", "manifest.json": json.dumps(line) + "\n"})
    assert (layout, item.path.name, item.span) == ("nemo", "a.wav", (1.5, 3.5))


@pytest.mark.parametrize(
    "named",
    ["../outside.wav", "{outside}", "link.wav", "pipe.wav", "http://localhost/a.wav", "s2/1.wav"],
)
def test_no_path_leads_out_of_the_folder_or_to_another_file(read, tmp_path, named):
    (outside := tmp_path / "outside.wav").write_text("")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/link.wav").symlink_to(outside)
    os.mkfifo(tmp_path / "corpus/pipe.wav")
    named = named.format(outside=outside)
    _, items, problems = read({"1.wav": "", "m.csv": f"file,speaker,text\n{named},s,hi\n"})
    assert items == []
    assert named in problems


def test_rows_that_disagree_are_named_and_not_guessed(read):
    _, items, problems = read({"a.wav": "", "m.csv": "file,text\na.wav,one\na.wav,two\n"})
    assert (items, "several rows that disagree" in problems) == ([], True)
    with pytest.raises(InputError, match="Several files could describe the audio"):
        read({"n.csv": "file,text\na.wav,one\n"})


def test_a_quote_that_is_not_closed_costs_no_letter(tmp_path):
    (tmp_path / "a.mp3").touch()
    (tmp_path / "validated.tsv").write_text('"client_id"\t"path"\t"sentence"\nc\ta.mp3\t"Well\n')
    [item] = layouts.read(tmp_path)[1]
    assert item.text == '"Well'


def test_nan_in_json_is_an_empty_cell(tmp_path):
    (tmp_path / "a.wav").touch()
    (tmp_path / "all.json").write_text('[{"file": "a.wav", "speaker": "007", "text": NaN}]')
    [item] = layouts.read(tmp_path)[1]
    assert (item.speaker.key, item.text) == ("007", None)
