import io
import tarfile

import numpy as np
import pyarrow.parquet as pq
import pytest
import soundfile
from django.core.files.base import ContentFile

from collector.checks.models import Draft
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.ingest import originals
from collector.ingest.items import Item
from collector.privacy.withdrawal import withdraw_take
from collector.releases import building
from collector.releases.models import Archive
from tests.support import clips
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import export, finished_archive, make_speaker, metadata, take_of
from tests.support.transcripts import segment, verify


def recorded(rate, bits, frames):
    """Random samples, as the top bits of 32, and a tagged FLAC of them."""
    top = 2 ** (bits - 1)
    samples = np.random.default_rng(rate).integers(-top, top, frames, "i4") << (32 - bits)
    flac = io.BytesIO()
    with soundfile.SoundFile(flac, "w", rate, 1, f"PCM_{bits}", format="FLAC") as file:
        file.artist = "A real name"
        file.write(samples)
    assert b"A real name" in flac.getvalue()
    return samples, flac.getvalue()


def read(wav):
    assert b"A real name" not in wav
    return soundfile.read(io.BytesIO(wav), dtype="int32")


@pytest.mark.parametrize(("rate", "bits"), [(44_100, 16), (48_000, 24), (8_000, 16)])
def test_every_sample_is_kept_and_no_tag(campaign, speaker, out, rate, bits):
    samples, flac = recorded(rate, bits, rate // 2 + 1)
    take_of(speaker, flac, "gonna")
    Draft.objects.update(standard_text="going to")
    export(campaign, out, "parquet", rate="original")
    [row] = pq.ParquetFile(out / "data/en/train-00000.parquet").read().to_pylist()
    heard, heard_rate = read(row["audio"]["bytes"])
    assert np.array_equal(heard, samples)
    assert heard_rate == row["sample_rate"] == rate
    assert (row["duration_s"], row["standard_text"]) == (len(samples) / rate, "going to")


def test_clips_and_silences_are_cut_at_the_same_times(campaign, speaker, out):
    samples, flac = recorded(48_000, 24, 48_000)
    take = take_of(speaker, flac)
    take.segments.update(end_s=0.5)
    take.segments.create(start_s=0.5, end_s=1)
    release = export(campaign, out / "first")
    item = release.items.get()
    item.content["silenced"] = [[0.25, 0.75]]
    item.save()
    samples[12_000:36_000] = 0
    for layout in ("wav", "kaldi"):
        archive = building.add_archive(release, layout, "segments", rate="original", stored=False)
        building.write_folder(archive, out / layout, lambda _done: None)
    rows = metadata(out / "wav")
    assert [row["recording_start_s"] for row in rows] == [0, 0.5]
    heard = np.hstack([read((out / "wav" / row["file"]).read_bytes())[0] for row in rows])
    assert np.array_equal(heard, samples)
    assert soundfile.info(out / "kaldi" / rows[0]["file"]).subtype == "PCM_16"


def test_a_side_of_a_call_goes_out_alone_with_its_marks_and_both_texts(campaign, out, tmp_path):
    sides = np.random.default_rng(1).integers(-9000, 9000, (24_000, 2), "i2")
    soundfile.write(call := tmp_path / "call.wav", sides, 8_000)
    with originals.open_original(Item("b", call, channel=1, span=(1, 3))) as original:
        take = take_of(make_speaker(campaign), original.read())
    verify(
        take,
        make_staff(campaign, "reviewer"),
        make_staff(campaign, "coordinator"),
        segment(0, 0, 1000, "gonna", standard_text="going to"),
        segment(1, 1000, 1500, "Meena", standard_text="Mina", personal=True),
        segment(2, 1500, 2000, "now"),
    )
    export(campaign, out, "wav", "pieces", rate="original")
    rows = metadata(out)
    assert [row["standard_text"] for row in rows] == ["going to", "[personal]", "now"]
    sides[16_000:20_000] = 0
    heard = [soundfile.read(out / row["file"], dtype="int16")[0] for row in rows]
    assert np.array_equal(np.hstack(heard), sides[8_000:, 1])


def test_a_browsers_take_keeps_its_rate_through_a_recall(campaign, speaker, client):
    leaving = take_of(speaker, recorded(8_000, 16, 800)[1])
    take_of(speaker, clips.speech(1))
    release = finished_archive(campaign).release
    client.force_login(user := make_staff(campaign, "coordinator"))
    asked = {"action": "build", "layout": "wav", "form": "whole", "rate": "original"}
    client.post(f"{release.url}change", asked)
    run_jobs()
    withdraw_take(leaving, user)
    run_jobs()
    archive = Archive.objects.get(state="ready", rate="original")
    assert archive.title == "trial-1.1-wav-whole-original-rate"
    with files.reading(archive.stored_name) as file, tarfile.open(fileobj=file) as tar:
        [wav] = [tar.extractfile(it).read() for it in tar if it.name.endswith(".wav")]
    assert read(wav)[1] == 48_000


def test_an_original_that_changed_stops_the_export(campaign, speaker, out):
    take = take_of(speaker, recorded(8_000, 16, 800)[1])
    files.delete(take.original_name)
    files.save(take.original_name, ContentFile(recorded(8_001, 16, 800)[1]))
    with pytest.raises(Outage, match="changed in storage"):
        export(campaign, out, rate="original")
    assert not out.exists()
