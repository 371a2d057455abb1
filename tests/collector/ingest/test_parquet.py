"""Parquet shards as the Hugging Face hub ships them."""

import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from collector.core.storage import files
from collector.ingest.items import Person
from collector.ingest.layouts.parquet import Loader
from collector.privacy import deletion
from collector.recordings.models import Recording
from tests.support.clips import wav


def shard(rows, features=None):
    note = {"huggingface": json.dumps({"info": {"features": features or {}}})}
    table = pa.Table.from_pylist(rows).replace_schema_metadata(note)
    pq.write_table(table, file := io.BytesIO(), row_group_size=10)
    return file.getvalue()


def audio(data, path="clip.wav"):
    return {"bytes": data, "path": path}


def test_each_configuration_and_split_is_read_with_its_own_columns(read):
    voices = {"audio_filepath": audio(b"1"), "text": "b", "verbatim": "a", "normalized": "b"}
    voices |= {"speaker_id": "S1", "age_group": "18-30", "scenario": "Read"}
    pictures = {"audio": audio(b"2", None), "language": "Tamil", "speakerID": 7.0, "gender": 1}
    pictures |= {"id": 5, "start": 90.0, "isTranscriptionAvailable": "Yes", "transcript": "c"}
    layout, items, notes = read(
        {
            "hindi/valid-00000-of-00001.parquet": shard([voices]),
            "state/train-00000-of-00002.parquet": shard(
                [pictures], {"gender": {"names": ["male", "female"], "_type": "ClassLabel"}}
            ),
            "state/train-00001-of-00002.parquet": b"cut short",
        }
    )
    assert layout == "parquet"
    assert [(it.text, it.standard_text, it.language, it.split, it.span) for it in items] == [
        ("a", "b", "hi", "dev", None),
        ("c", None, "Tamil", "train", None),
    ]
    assert [it.speaker for it in items] == [Person("S1", age_band="18-30"), Person("7", "female")]
    for expected in ('"text", "scenario"', '"id", "start"', "is not a whole Parquet file"):
        assert expected in notes


def test_rows_may_name_files_and_not_hold_them(read):
    rows = [{"file_name": "a.wav", "text": "one", "speaker": "s"}]
    layout, [item], notes = read({"a.wav": "", "metadata.parquet": shard(rows)})
    assert (layout, item.key, item.text, item.embedded, notes) == (
        "parquet",
        "a.wav",
        "one",
        None,
        "",
    )


def test_each_item_gets_its_own_bytes_in_any_order(read):
    _, items, _ = read({"a.parquet": shard([{"audio": audio(b"%d" % n)} for n in range(25)])})
    loader, order = Loader(), [0, 1, 9, 10, 19, 12, 12, 24, 3]
    assert [loader.loaded(items[n]).open().read() for n in order] == [b"%d" % n for n in order]
    assert not any(it.embedded.data for it in items)


@pytest.mark.usefixtures("vad")
def test_a_deleted_row_stays_out_when_the_shards_are_moved_and_cut_anew(ingest, tmp_path):
    sounds = [wav(np.random.default_rng(seed).normal(0, 900, 8000)) for seed in range(3)]
    rows = [{"audio": audio(it), "text": str(n)} for n, it in enumerate(sounds)]
    for name, theirs in {"old/a.parquet": rows[:2], "new/b.parquet": rows[::-1]}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(shard(theirs))
    ingest(tmp_path / "old")
    deletion.delete_take(Recording.objects.get(draft__text="0"))
    summary = ingest(tmp_path / "new", "--json")
    assert (summary["added"], summary["already_there"], summary["erased"]) == (1, 1, 1)
    for recording in Recording.objects.all():
        with files.reading(recording.original_name) as original:
            assert original.read() == sounds[int(recording.draft.text)]
