"""`make test-loaders` names this file, which `make test` does not collect."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.collector.releases.test_original_rate import recorded
from tests.support.releases import (
    awkward_corpus,
    export,
    make_speaker,
    make_take,
    source_samples,
    take_of,
)

READER = Path(__file__).with_name("read_with_datasets.py")


def loaded(layout, folder):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder.with_name("hub"))}
    command = [os.environ["LOADERS_PYTHON"], READER, layout, folder]
    return [json.loads(line) for line in subprocess.check_output(command, env=offline).splitlines()]


@pytest.mark.parametrize("layout", ["parquet", "huggingface"])
def test_the_newest_datasets_reads_the_sources_audio_and_text(campaign, out, layout):
    made = awkward_corpus(campaign)
    campaign.languages.create(code="hi", name="Hindi")
    hindi = make_take(make_speaker(campaign, language="hi"), text="एक dog")
    hindi.measurement.figures["snr_db"] = 21.5
    hindi.measurement.save()
    made[hindi.release_id] = hindi, "एक dog"
    export(campaign, out, layout)
    rows = loaded(layout, out)
    assert sorted(row["recording"] for row in rows) == sorted(made)
    assert {row["snr_db"] for row in rows} == {21.5, None if layout == "parquet" else -99}
    for row in rows:
        take, text = made[row["recording"]]
        assert row["digest"] == hashlib.sha256(source_samples(take)).hexdigest()
        assert (row["text"], row["decoded_rate"]) == (text or "", 16_000)


def test_it_decodes_each_clip_at_its_original_rate(campaign, speaker, out):
    expected = {}
    for rate in (8_000, 44_100):
        samples, flac = recorded(rate, 16, rate)
        take_of(speaker, flac)
        expected[rate] = hashlib.sha256((samples >> 16).astype("<i2").tobytes()).hexdigest()
    export(campaign, out, "parquet", rate="original")
    assert {row["decoded_rate"]: row["digest"] for row in loaded("parquet", out)} == expected
