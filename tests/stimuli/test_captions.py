import json
from pathlib import Path

import pytest

from stimuli.captions import read_captions
from stimuli.importing import InputError, import_stimuli
from stimuli.sources import SourceFile
from tests.stimuli.factories import folder_of, workbook, zip_of
from tests.support.needs import shared

ONE, TWO = 'A girl\'s kite, red (and torn), says "hello".', "Two dogs don't run."
CUT = ['A girl \'s kite , red ( and torn ) , says " hello " .', "two dogs do n't run ."]
LISTED = json.dumps([ONE, TWO]).replace('"', '""')
LAYOUTS = {
    "results.csv": f"image_name| comment_number| comment\n1.jpg| 0| {CUT[0]}\n1.jpg| 1   {CUT[1]}",
    "results.token": f"1.jpg#0\t{CUT[0]}\n1.jpg#1\t{CUT[1]}\n",
    "Flickr8k.token.txt": f"1.jpg#0\t{CUT[0]}\r\n1.jpg#1\t{CUT[1]}\r\n",
    "captions.txt": f"image,caption\n1.jpg,{ONE}\n1.jpg, {CUT[1]}\n",
    "annotations.csv": f'raw,sentids,filename,img_id\n"[{LISTED[1:-1]}]","[0, 1]",1.jpg,0\n',
    "dataset.json": json.dumps(
        {"images": [{"filename": "1.jpg", "sentences": [{"raw": ONE}, {"raw": TWO}]}]}
    ),
    "Sentences/1.txt": f"{CUT[0]}\n[/EN#1/animals/other Two dogs] do n't run .\n",
    "wide.tsv": f"File name\tCaption 1\tCaption 2\nphotos\\1.JPG\t{ONE}\t{TWO}\n",
    "book.xlsx": workbook([["Picture", "Description"], [1, ONE], [1, TWO]]),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_is_found_and_gives_the_same_captions(name, source, pool):
    folder_of(source, {"images/1.jpg": None, "readme.txt": "Hello", name: LAYOUTS[name]})
    assert import_stimuli(source, pool).problems == []
    assert pool.stimuli.get().captions == [ONE, TWO]


def test_layouts_of_real_captions_agree():
    files = sorted(shared("captions/200-images").iterdir())
    first, *others = (read_captions(SourceFile.at(path)) for path in files)
    assert len(first.written) == 200
    for other in others:
        assert other.problems == []
        same = sum(len({*first.captions(n)} & {*other.captions(n)}) for n in first.written)
        assert same >= 995


def test_the_real_excerpts_read_whole_with_the_malformed_row(source, pool):
    excerpts = shared("captions/excerpts")
    read = {path.name: read_captions(SourceFile.at(path)) for path in excerpts.glob("*.*")}
    assert all(index.written and not index.problems for index in read.values())
    assert read["results.csv"].captions("2199200615.jpg") == ["A dog runs across the grass."]
    import_stimuli(
        folder_of(source, {"1000092795.jpg": None}), pool, captions=excerpts / "Sentences"
    )
    assert pool.stimuli.get().captions == read["dataset_flickr30k.json"].captions("1000092795.jpg")


def test_bad_rows_are_reported_by_line_and_the_rest_go_in(source, pool):
    rows = ["image,caption", "1.jpg,", ",A cat", '1.jpg,"A cow', '1.jpg,A "hen"', "9.jpg,Gone"]
    report = import_stimuli(folder_of(source, {"1.jpg": None, "c.csv": "\n".join(rows)}), pool)
    lines = ["c.csv line 2", "c.csv line 3", "c.csv line 4", "9.jpg"]
    assert [problem.where for problem in report.problems] == lines
    assert pool.stimuli.get().captions == ['A "hen"']


def test_captions_that_differ_must_be_chosen_between(tmp_path, pool):
    files = {f"{word}.csv": f"image,caption\n1.jpg,A {word}" for word in ("cat", "bus")}
    source = zip_of(tmp_path / "a.zip", {"1.jpg": None, **files})
    with pytest.raises(InputError, match=r"bus\.csv, cat\.csv differ"):
        import_stimuli(source, pool)
    import_stimuli(source, pool, captions=Path("bus.csv"))
    assert pool.stimuli.get().category == "transport"


def test_unreadable_captions_among_the_pictures_are_not_passed_over_in_silence(source, pool):
    folder_of(source, {"1.jpg": None, "c.csv": "image,caption\n1.jpg,Café".encode("cp1252")})
    report = import_stimuli(source, pool)
    assert (report.added, report.without_captions) == (1, 1)
    assert "not UTF-8" in report.problems[0].reason


def test_captions_for_other_pictures_stop_the_import(source, pool):
    folder_of(source, {"1.jpg": None, "c.csv": "image,caption\n2.jpg,A cat"})
    with pytest.raises(InputError, match="no caption for any"):
        import_stimuli(source, pool, captions=source / "c.csv")
    assert not pool.stimuli.exists()


def test_a_category_column_wins_over_the_words(source, pool):
    folder_of(source, {"1.jpg": None, "c.csv": "image,category,caption\n1.jpg,Pets.,A dog"})
    import_stimuli(source, pool)
    assert pool.stimuli.get().category == "pets"
