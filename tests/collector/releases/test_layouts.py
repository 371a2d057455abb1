import csv
import json

import av
import pytest

from collector.releases.layouts import LAYOUTS
from tests.support.releases import (
    awkward_corpus,
    checksums_hold,
    export,
    json_lines,
    make_take,
    metadata,
    samples_in,
    source_samples,
)


@pytest.fixture
def made(campaign):
    return awkward_corpus(campaign)


def assert_is_source(row, wav, made):
    take, text = made[row["recording"]]
    assert samples_in(wav) == source_samples(take)
    assert (row["text"], row["text_state"]) == ((text, "machine draft") if text else ("", "none"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_has_its_datasheet_and_checksums(campaign, speaker, out, layout):
    make_take(speaker, text="a dog")
    export(campaign, out, layout)
    datasheet = (out / "README.md").read_text()
    assert checksums_hold(out)
    assert "CC BY 4.0" in datasheet
    assert ("| machine draft | a/whisper | 1 |" in datasheet) == (layout != "turns")
    assert (out / "withdrawn.txt").read_text() == ""


def test_wav(campaign, made, out):
    export(campaign, out)
    rows = metadata(out)
    assert len(rows) == len(made)
    for row in rows:
        assert_is_source(row, (out / row["file"]).read_bytes(), made)


def test_datasets_loads_huggingface(campaign, made, out, tmp_path, datasets):
    export(campaign, out, "huggingface")
    loaded = datasets.load_dataset("audiofolder", data_dir=str(out), cache_dir=tmp_path / "cache")
    assert set(loaded) == {"train", "validation", "test"}
    undecoded = loaded.cast_column("audio", datasets.Audio(decode=False))
    rows = [row for split in undecoded.values() for row in split]
    assert sorted(row["recording"] for row in rows) == sorted(made)
    for row in rows:
        assert_is_source(row, (out / row["audio"]["path"]).read_bytes(), made)


def test_nemo(campaign, made, out):
    export(campaign, out, "nemo")
    rows = [row for path in out.glob("*_manifest.json") for row in json_lines(path)]
    assert len(rows) == len(made)
    for row in rows:
        assert_is_source(row, wav := (out / row["audio_filepath"]).read_bytes(), made)
        assert row["duration"] == len(samples_in(wav)) / 32_000


def test_kaldi_tables_are_sorted_and_agree(campaign, made, out):
    export(campaign, out, "kaldi")
    train = {p.name: p.read_bytes().splitlines() for p in (out / "data/train").iterdir()}
    ids = [line.split()[0] for line in train["utt2spk"]]
    for name, lines in train.items():
        assert lines == sorted(lines)
        assert name.startswith("spk2") or [line.split()[0] for line in lines] == ids
    assert [utt for line in train["spk2utt"] for utt in line.split()[1:]] == ids
    assert {line.split()[1] for line in train["utt2text_state"]} == {b"machine_draft", b"none"}
    for row in json_lines(out / "clips.jsonl"):
        assert_is_source(row, (out / row["file"]).read_bytes(), made)


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONE, csv.QUOTE_MINIMAL])
def test_commonvoice(campaign, made, out, quoting):
    export(campaign, out, "commonvoice")
    with (out / "ss-corpus-en.tsv").open(newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=quoting))
    assert len(rows) == len(made)
    for row, exact in zip(rows, json_lines(out / "clips.jsonl"), strict=True):
        take, text = made[exact["recording"]]
        assert exact["text"] == (text or "")
        assert row["transcription"].split() == exact["text"].split()
        assert (row["votes"], row["quality_tags"]) == ("0", "machine-draft" if text else "")
        assert row["gender"] in ("female_feminine", "male_masculine")
        with av.open(out / "audios" / row["audio_file"]) as mp3:
            seconds = sum(frame.samples for frame in mp3.decode(audio=0)) / 16_000
        assert seconds == pytest.approx(take.duration_ms / 1000, abs=0.005)


def test_sstt_gives_each_piece_its_main_voice_in_the_clips_time(campaign, speaker, out):
    take = make_take(speaker, 6, pieces=[[1, 3, "one"], [3, 5, "two"]])
    for start, end, label in [(0.5, 3.2, "A"), (2.9, 5.5, "B")]:
        take.turns.create(start_s=start, end_s=end, label=label)
    export(campaign, out, "sstt", "long")
    [clip] = json_lines(out / "clips.jsonl")
    segments = json.loads((out / f"sstt/{clip['id']}.json").read_text())["segments"]
    assert [tuple(segment.values()) for segment in segments] == [
        ("A", 0, 2, "one", "machine draft"),
        ("B", 2, 4, "two", "machine draft"),
    ]
    assert (out / f"rttm/{clip['id']}.rttm").read_text().splitlines() == [
        f"SPEAKER {clip['id']} 1 0.000 2.200 <NA> <NA> A <NA> <NA>",
        f"SPEAKER {clip['id']} 1 1.900 2.100 <NA> <NA> B <NA> <NA>",
    ]
