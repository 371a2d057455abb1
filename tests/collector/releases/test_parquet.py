import pyarrow.parquet as pq
import pytest
import yaml

from collector.checks.models import Draft
from collector.releases.content import Unfit
from collector.releases.layouts import parquet
from tests.support.releases import (
    awkward_corpus,
    checksums_hold,
    export,
    json_lines,
    licensed,
    make_speaker,
    make_take,
    metadata,
    samples_in,
    source_samples,
)


def card(folder):
    return yaml.safe_load((folder / "README.md").read_text().split("\n---\n")[0])


def rows_in(folder):
    paths = sorted(folder.rglob("*.parquet"))
    return [row for path in paths for row in pq.ParquetFile(path).read().to_pylist()]


def test_datasets_loads_each_language_with_the_sources_audio_and_text(campaign, out, datasets):
    made = awkward_corpus(campaign)
    campaign.languages.create(code="no", name="Norwegian")  # Unquoted, YAML reads it as false.
    other = make_take(make_speaker(campaign, language="no"), text="en hund")
    release = export(campaign, out, "parquet")
    assert [config["config_name"] for config in card(out)["configs"]] == ["en", "no"]
    assert (card(out)["language"], card(out)["license"]) == (["en", "no"], "cc-by-4.0")
    assert release.archives.get().datasheet.startswith("# ")
    assert "`datasets[audio]`" in (out / "README.md").read_text()

    loaded = datasets.load_dataset(str(out), "en", cache_dir=out.with_name("cache"))
    assert list(loaded) == ["train", "validation", "test"]
    assert isinstance(loaded["train"].features["audio"], datasets.Audio)
    undecoded = loaded.cast_column("audio", datasets.Audio(decode=False))
    rows = [row for split in undecoded.values() for row in split]
    assert sorted(row["recording"] for row in rows) == sorted(made)
    for row in rows:
        take, text = made[row["recording"]]
        assert samples_in(row["audio"]["bytes"]) == source_samples(take)
        assert row["text"] == (text or "")
    assert [row["recording"] for row in rows_in(out / "data/no")] == [other.release_id]


def test_shards_and_their_row_groups_stay_small(campaign, speaker, out, monkeypatch):
    takes = [make_take(speaker, 0.1) for _ in range(7)]
    monkeypatch.setattr(parquet, "SHARD_BYTES", 12_000)
    monkeypatch.setattr(parquet, "BUFFER_BYTES", 5_000)
    export(campaign, out, "parquet")
    shards = {path.name: pq.read_metadata(path) for path in out.rglob("*.parquet")}
    assert {name: (it.num_rows, it.num_row_groups) for name, it in shards.items()} == {
        "train-00000.parquet": (4, 2),
        "train-00001.parquet": (3, 2),
    }
    heard = [samples_in(row["audio"]["bytes"]) for row in rows_in(out)]
    assert heard == list(map(source_samples, takes))
    assert checksums_hold(out)


def test_a_clip_too_large_for_a_row_is_refused(campaign, speaker, out, monkeypatch):
    make_take(speaker)
    monkeypatch.setattr(parquet, "CLIP_BYTES", 100)
    with pytest.raises(Unfit, match="Choose shorter clips"):
        export(campaign, out, "parquet")


def test_the_card_keeps_any_name_and_licence_as_text(campaign, speaker, out):
    campaign.name = "a: b # 'c' \n---\n [বাংলা]"
    campaign.save()
    make_take(speaker)
    export(licensed(campaign, "Lab's Own: v2"), out, "parquet")
    expected = {"pretty_name": campaign.name, "license": "other", "license_name": "labs-own-v2"}
    assert card(out).items() >= expected.items()


def test_clips_carry_their_measures_and_code_switching(campaign, speaker, out):
    campaign.languages.update(code="hi")
    speaker.language = "hi"
    measured = make_take(speaker, pieces=[[0, 0.2, "एक dog"], [0.2, 0.5, "है [noise] 2"]])
    measured.measurement.figures["snr_db"] = 21.5
    measured.measurement.save()
    Draft.objects.update(caption_overlap=0.25, frequent_overlap=0)
    make_take(speaker)
    for layout in ("wav", "parquet", "huggingface"):
        export(campaign, out / layout, layout, "pieces")
    names = ("code_switched", "snr_db", "caption_overlap", "frequent_overlap")
    for rows, missing in [
        (metadata(out / "wav"), None),
        (rows_in(out / "parquet"), None),
        (json_lines(out / "huggingface/train/metadata.jsonl"), -99),
    ]:
        assert [[row[name] for name in names] for row in rows] == [
            [True, 21.5, 0.25, 0],
            [False, 21.5, 0.25, 0],
            [False, missing, missing, missing],
        ]
