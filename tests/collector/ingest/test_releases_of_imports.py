import json

import pyarrow.parquet as pq
import pytest

from collector.checks.jobs import DEEP_CHECK
from collector.checks.models import Draft
from collector.core.storage import files
from collector.corpus import bounded_batches
from collector.corpus.selection import Choice, choose
from collector.ingest.removal import remove_source
from collector.jobs import queue
from collector.recordings.models import Origin, public_id
from collector.releases import building
from collector.releases.content import Unfit
from collector.releases.layouts import LAYOUTS
from collector.releases.models import Archive
from tests.support.factories import make_campaign, run_jobs
from tests.support.releases import (
    LICENCE,
    export,
    json_lines,
    licensed,
    make_speaker,
    make_take,
    make_video,
    metadata,
)

TALK = [[0, 2, "good evening", "0"], [2, 3, "thank you", "1"]]


@pytest.fixture
def campaign(db):
    return licensed(make_campaign(size=1))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def sounds(folder):
    shards = (pq.ParquetFile(path).read().to_pylist() for path in folder.rglob("*.parquet"))
    inside = [row["audio"]["path"] for rows in shards for row in rows]
    return inside + [path.name for path in folder.rglob("*") if path.suffix in (".wav", ".mp3")]


def all_text(folder):
    return "".join(path.read_text(errors="ignore") for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "turns"])
def test_a_mixed_campaign_gives_only_the_labs_own_audio(campaign, out, layout):
    own, video = make_take(make_speaker(campaign), text="a dog"), make_video(campaign, "v1", TALK)
    files.delete(video.working_name)  # So it cannot have been read.
    export(campaign, out, layout)
    assert [public_id(own.pk) in name for name in sounds(out)] == [True]
    listed = json_lines(out / ("clips.jsonl" if layout == "sstt" else "without_audio.jsonl"))
    [row] = [row for row in listed if row["source"]]
    assert (row["source"], row["source_address"]) == ("v1", video.source.address)
    assert (row["domain"], row["captions"], row["text_state"]) == ("news", "manual", "captions")
    assert (row["text"], row["duration_s"]) == ("good evening thank you", 4)
    datasheet = (out / "README.md").read_text()
    assert "since the lab does not own them: 1." in datasheet
    assert f"| v1 | {LICENCE} | Research exception | no | 1 | 0.1 |" in datasheet


@pytest.mark.parametrize(("audio", "count"), [("none", 0), ("all", 2)])
def test_audio_as_asked(campaign, out, audio, count):
    make_take(make_speaker(campaign)), make_video(campaign, "v1", TALK)
    export(campaign, out, audio=audio)
    assert len(sounds(out)) == len(metadata(out)) == count


def test_turns_alone(campaign, out):
    make_video(campaign, "v1", TALK, is_owned=True)
    export(campaign, out, "turns")
    rows = [line.split("\t")[1:] for line in (out / "turns.tsv").read_text().splitlines()[1:]]
    assert rows == [["0.000", "2.000", "0"], ["2.000", "3.000", "1"]]
    assert len(next(out.glob("rttm/*")).read_text().splitlines()) == 2
    assert not sounds(out)
    assert "evening" not in all_text(out)


def test_chunks_have_one_speaker_and_text_and_30_seconds_at_most(campaign, out):
    pieces = [*TALK, [3, 6, "talked over", "0"], [6, 7, "", "1"], [7, 38, "too long", "0"]]
    turns = [[0, 2.1, "0"], [2, 3, "1"], [3, 6, "0"], [4, 7, "1"], [7, 38, "0"]]
    make_video(campaign, "v1", pieces, 38, turns)
    export(campaign, out, "wav", "chunks", audio="all")
    found = [(row["text"], row["turn_label"], row["duration_s"]) for row in metadata(out)]
    assert found == [("good evening", "0", 2), ("thank you", "1", 1)]


def test_media_with_no_turns_is_never_one_speaker(campaign, out):
    video = make_video(campaign, "v1", [[0, 2, "good evening"]], turns=[])
    export(campaign, out, "sstt")
    assert next(out.glob("rttm/*")).read_text() == ""
    assert json.loads(next(out.glob("sstt/*")).read_text())["segments"][0]["speaker"] == ""
    with pytest.raises(Unfit, match="one known speaker"):
        export(campaign, out / "chunks", "sstt", "chunks")
    make_take(make_speaker(campaign))
    queue.enqueue(DEEP_CHECK, video.pk)
    assert choose(campaign, Choice()).left_out == [("media whose turns have not been found yet", 1)]


def test_no_path_password_or_given_speaker_id_is_released(campaign, out):
    named = [[0, 2, "hello", "secret-person"]]
    local = make_video(campaign, "secret.mp4", named, name="/secret/a", address="file:///secret/a")
    Origin.objects.filter(recording=local).update(has_turns=True)
    make_video(campaign, "v1", TALK, address="https://me:secret@videos.example/v1")
    export(campaign, out, "sstt")
    assert "secret" not in all_text(out)
    assert "https://videos.example/v1" in (out / "sources.jsonl").read_text()


def test_imported_speakers_keep_their_split_age_band_and_text_state(campaign, out):
    for number in range(5):
        speaker = make_speaker(campaign, birth_year=None, age_band="30-39", imported_as=number)
        campaign.voices.create(speaker=speaker, split="dev")
        make_take(speaker, text="as given")
    Draft.objects.update(kind="imported")
    make_take(make_speaker(campaign), text="as heard")
    export(campaign, out, transcript="imported")
    found = [(row["split"], row["speaker_age_band"], row["text_state"]) for row in metadata(out)]
    assert found == [("dev", "30-39", "imported")] * 5


def test_many_videos_are_summarised_and_are_not_speakers(campaign, out):
    for number in range(21):
        make_video(campaign, f"v{number}", TALK)
    export(campaign, out, "sstt")
    datasheet = (out / "README.md").read_text()
    assert f"| 21 of them | {LICENCE} | Research exception | no | 21 | 1.4 |" in datasheet
    assert "| train | 0 | 21 | 1.4 |" in datasheet
    assert len(json_lines(out / "sources.jsonl")) == 21


def test_a_removed_video_is_withdrawn_by_its_id(campaign, out):
    gone, _kept = make_video(campaign, "v1", TALK), make_video(campaign, "v2", TALK)
    release = export(campaign, out, "sstt")
    assert [remove_source(gone.source, None), remove_source(gone.source, None)] == [1, 0]
    archive = building.add_archive(release, "sstt", "whole", stored=False)
    building.write_folder(archive, later := out / "later", lambda _done: None)
    assert (later / "withdrawn.txt").read_text() == f"{public_id(gone.pk)}\nv1\n"
    assert [row["source"] for row in json_lines(later / "clips.jsonl")] == ["v2"]


def test_a_revision_keeps_the_choice_of_audio(campaign):
    gone, _kept = make_video(campaign, "v1", TALK), make_take(make_speaker(campaign))
    from_page = building.start(campaign, None, Choice(), "wav", audio="none")
    run_jobs(["slow"])
    remove_source(gone.source, None)
    assert Archive.objects.exclude(pk=from_page.pk).get().audio == "none"


def test_long_recordings_make_small_batches(campaign):
    speaker = make_speaker(campaign)
    pks = [make_take(speaker).pk for _ in range(5)]
    campaign.recordings.update(duration_ms=bounded_batches.MOST_MS // 2)
    assert list(bounded_batches.batches(pks, 500)) == [pks[:2], pks[2:4], pks[4:]]
