"""Each layout that Batao exports comes back in with the same audio, speakers and text."""

import io
import json
from collections import defaultdict

import numpy as np
import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile

from collector.cli.main import main
from collector.core.storage import files
from collector.privacy import withdrawal
from collector.releases.models import Item
from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech
from tests.support.factories import make_campaign, make_staff
from tests.support.releases import (
    AWKWARD,
    export,
    licensed,
    make_speaker,
    make_take,
    metadata,
    samples_in,
    wav_of,
)
from tests.support.transcripts import segment, verify

pytestmark = pytest.mark.usefixtures("vad")


@pytest.fixture(autouse=True)
def this_database(monkeypatch):
    monkeypatch.setattr("collector.cli.ingest.open_database", lambda: None)


@pytest.fixture
def speakers(campaign):
    people = [make_speaker(licensed(campaign), gender) for gender in ("female", "male")]
    for number, text in enumerate([*AWKWARD, None], 1):
        take = make_take(people[number % 2], 3, text)
        samples = decode(io.BytesIO(speech(number)), Rules())[:48_000]
        files.save(take.working_name, ContentFile(wav_of(samples.tobytes())))
    return people


def ingest(folder, slug, *options):
    command = [
        "ingest",
        str(folder),
        "--campaign",
        slug,
        "--licence",
        "CC0",
        "--jobs",
        "1",
        "--json",
    ]
    result = CliRunner().invoke(main, [*command, *options], catch_exceptions=False)
    return json.loads(result.stdout)


def contents(campaign, folder):
    """{text: (samples, text state)}, and the texts that share a speaker."""
    export(campaign, folder)
    clips, together = {}, defaultdict(set)
    for row in metadata(folder):
        samples = np.frombuffer(samples_in((folder / row["file"]).read_bytes()), "<i2")
        text = " ".join(row["text"].split())
        clips[text] = samples, row["text_state"]
        together[row["speaker"], row["split"]].add(text)
    return clips, sorted((split, sorted(texts)) for (_, split), texts in together.items())


@pytest.mark.parametrize(
    "layout", ["wav", "huggingface", "parquet", "kaldi", "nemo", "lhotse", "commonvoice", "sstt"]
)
@pytest.mark.long
def test_a_release_comes_back_whole(campaign, speakers, tmp_path, layout):
    export(campaign, tmp_path / "release", layout)
    other = make_campaign("other")
    assert ingest(tmp_path / "release", "other")["problems"] == []
    before, people = contents(campaign, tmp_path / "before")
    after, same_people = contents(other, tmp_path / "after")
    assert (len(before), same_people) == (4, people)
    for text, (samples, state) in before.items():
        again, same_state = after[text]
        assert same_state == state
        if layout == "commonvoice":  # MP3.
            assert abs(len(again) - len(samples)) <= 576
            assert np.corrcoef(again[:47_000], samples[:47_000])[0, 1] > 0.99
        else:
            assert np.array_equal(again, samples)


def test_an_old_release_does_not_bring_back_someone_who_withdrew(campaign, speakers, tmp_path):
    export(campaign, tmp_path / "release")
    withdrawal.withdraw(speakers[0], campaign.speakers.all())
    make_campaign("other")
    summary = ingest(tmp_path / "release", "other")
    assert (summary["added"], summary["erased"]) == (2, 2)


def test_audio_that_is_not_ours_stays_so(campaign, speakers, tmp_path):
    export(campaign, tmp_path / "release")
    second, third = make_campaign("second"), make_campaign("third")
    ingest(tmp_path / "release", "second")
    frozen = export(second, tmp_path / "frozen")
    ingest(tmp_path / "release", "second", "--not-owned")
    assert [item.content["unowned"] for item in Item.objects.filter(release=frozen)] == [True] * 4
    export(second, tmp_path / "shared", audio="all")
    ingest(tmp_path / "shared", "third")
    assert not third.sources.get().is_owned


@pytest.mark.parametrize("layout", ["sstt", pytest.param("parquet", marks=pytest.mark.long)])
def test_each_segments_standard_text_comes_back(campaign, tmp_path, layout):
    take = make_take(make_speaker(licensed(campaign)), 3)
    samples = decode(io.BytesIO(speech(1)), Rules())[:48_000]
    files.save(take.working_name, ContentFile(wav_of(samples.tobytes())))
    verify(
        take,
        *(make_staff(campaign, role) for role in ("reviewer", "coordinator")),
        segment(0, 0, 1000, "gonna", standard_text="going to"),
        segment(1, 1000, 2000, "um", 1),
        segment(2, 2000, 3000, "'em", standard_text="them all"),
    )
    export(campaign, tmp_path / "release", layout)
    other = make_campaign("other")
    assert ingest(tmp_path / "release", "other")["problems"] == []
    export(other, tmp_path / "again", form="pieces")
    found = [(row["text"], row["standard_text"]) for row in metadata(tmp_path / "again")]
    timed = [("gonna", "going to"), ("um", "um"), ("'em", "them all")]
    assert found == (timed if layout == "sstt" else [("gonna um 'em", "going to um them all")])
