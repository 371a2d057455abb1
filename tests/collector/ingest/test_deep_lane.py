"""Imports in the deep lane, with the real models."""

from unittest import mock

import numpy as np
import pytest

from collector.checks import deep_lane, scheduling
from collector.checks.models import Draft, Embedding
from collector.ingest.intake import queue_item
from collector.ingest.items import Item, Person
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recordings.models import SpeakerChecks
from qc.flags import DEEP_CHECKS, Stage, explain, raised_by
from qc.speech.diarization import recluster
from qc.speech.similarity import GE2E, GE2E_SCALE
from qc.speech.speaker_models import load_encoder
from tests.qc.models import sentence_model, voice_models, whisper_model
from tests.qc.sounds import take
from tests.support.clips import wav
from tests.support.factories import make_staff, run_jobs

WORDS = [[0, 10, word] for word in ["one", "two", "six", "ten"]]


def two_voices():
    return np.concatenate([take(1)[:80_000], take(2)[:80_000]])


def run_all():
    while queue.due().exists():
        run_jobs(Job.LANES)
    assert not Job.objects.exclude(error="").values_list("error")


@pytest.fixture
def bring(campaign, tmp_path, vad):
    voice_models()
    deep_lane._unavailable.clear()
    source = campaign.sources.create(name="Talks", licence="CC0-1.0", key="talks")

    def bring(key="talk", **fields):
        (tmp_path / key).write_bytes(wav(two_voices()))
        return queue_item(source, Item(key, tmp_path / key, **fields))

    return bring


@pytest.mark.parametrize("off", [[], list(DEEP_CHECKS)])
def test_captions_are_aligned_to_turns_whatever_the_checks(campaign, bring, off):
    campaign.checks_off = off
    campaign.save()
    recording = bring(words=WORDS, text="one two six ten", text_state="captions")
    run_all()
    draft = Draft.objects.get()
    assert (draft.kind, draft.text) == ("captions", "one two six ten")
    assert draft.pieces[0][3] != draft.pieces[-1][3]
    assert {piece[3] for piece in draft.pieces} == {turn.label for turn in recording.turns.all()}
    assert not recording.flags.filter(name__in=raised_by(Stage.DEEP)).exists()
    assert not Embedding.objects.exists()


def test_given_text_and_turns_outlast_checking_again_and_need_no_model(campaign, bring):
    campaign.checks_off = ["quality"]
    campaign.save()
    plain = bring("a", text="As given.", turns=[[0, 10, "x"]], speaker=Person("p"))
    late = [*WORDS, [60, 61, "late"]]
    captioned = bring("b", words=late, turns=[[0, 5, "x"], [5, 10, "y"]], text_state="captions")
    with mock.patch("qc.speech.segmenter.activity", side_effect=AssertionError):
        run_all()
        scheduling.request_recheck(campaign, make_staff(campaign, "coordinator"))
        run_all()
    assert (plain.draft.kind, plain.draft.text) == ("imported", "As given.")
    assert [(turn.start_s, turn.end_s) for turn in captioned.turns.all()] == [(0, 5), (5, 10)]
    given = {turn.label for turn in captioned.turns.all()}
    assert {piece[3] for piece in captioned.draft.pieces} == given
    misfit = captioned.flags.get(name="captions_misfit")
    assert "after the audio ends" in explain(misfit.name, misfit.evidence)
    assert not SpeakerChecks.objects.exists()


@pytest.mark.long
def test_an_import_with_no_text_is_transcribed(bring, settings):
    sentence_model()
    settings.WHISPER_MODEL = whisper_model()
    recording = bring()
    run_all()
    assert (recording.draft.kind, "market" in recording.draft.text) == ("machine draft", True)
    assert len({turn.label for turn in recording.turns.all()}) == 2
    assert not recording.flags.filter(name__in=raised_by(Stage.DEEP)).exists()


def test_long_recordings_are_loaded_one_at_a_time(bring, monkeypatch):
    monkeypatch.setattr(deep_lane, "LOADED_MS", 15_000)
    for key in "ab":
        bring(key, text="Given.", turns=[[0, 10, "x"]])
    with mock.patch.object(deep_lane, "run_models", wraps=deep_lane.run_models) as listen:
        run_all()
    assert [len(call.args[0]) for call in listen.call_args_list] == [1, 1]


def test_regrouping_mends_labels_that_drifted():
    voice_models()
    samples = np.concatenate([take(1)[:128_000], take(2)[:128_000]] * 2)
    drifted = [[0, 16, 0], [16, 24, 1], [24, 32, 2]]
    mended = recluster(drifted, samples, load_encoder(GE2E), GE2E_SCALE, lambda: None)
    assert mended == [[0, 8, 0], [8, 16, 1], [16, 24, 0], [24, 32, 1]]
