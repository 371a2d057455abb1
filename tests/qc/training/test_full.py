"""Fine-tuning a whole Whisper, on a miniature one."""

import sys

import pytest
from safetensors.numpy import load_file

from qc.audio.samples import Clip
from qc.speech.transcription import transcribe
from qc.training.full import Full
from qc.weights import ModelUnavailable
from tests.qc.models import train_extra
from tests.qc.sounds import hiss, tone
from tests.qc.tiny_models import write_wav2vec2, write_whisper

EXAMPLES = [(tone(300, 1), "କଟକ"), (hiss(1), "ପୁରୀ")]


class Stopped(Exception):
    pass


def fine_tune(examples, base, language, out, resume, on_step, epochs=3):
    learner = Full(base, language).learner(examples, epochs)
    if resume:
        learner.resume(resume)
    while learner.done < learner.total:
        learner.step()
        on_step(learner.done, learner.total, learner.save)
    learner.export(out)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    train_extra()
    import torch

    torch.set_num_threads(1)
    return write_whisper(tmp_path_factory.mktemp("whisper"))


def test_it_learns_a_language_that_whisper_has_no_token_for(base, tmp_path, monkeypatch):
    monkeypatch.setattr("qc.training.whisper_trainer.LEARNING_RATE", 0.03)  # It knows nothing yet.
    monkeypatch.setattr("qc.training.whisper_trainer.BATCH", 2)
    monkeypatch.setattr("qc.training.whisper_trainer.PASS", 2)
    fine_tune(EXAMPLES, str(base), "or", tmp_path, None, lambda *_: None, epochs=100)
    clips = [Clip(samples, [(0, 1)]) for samples, _ in EXAMPLES]
    drafts = transcribe(clips, str(tmp_path), "or")
    assert [(draft.text, draft.language) for draft in drafts] == [("କଟକ", "or"), ("ପୁରୀ", "or")]
    drafts = transcribe(clips, f"transformers:{tmp_path}/transformers", "or")
    assert [draft.text for draft in drafts] == ["କଟକ", "ପୁରୀ"]
    weights = load_file(tmp_path / "transformers/model.safetensors")
    assert {str(weight.dtype) for weight in weights.values()} == {"float16"}


def test_a_run_stopped_inside_a_batch_ends_with_the_same_weights(base, tmp_path, monkeypatch):
    monkeypatch.setattr("qc.training.whisper_trainer.LEARNING_RATE", 0.01)
    monkeypatch.setattr("qc.training.whisper_trainer.BATCH", 3)
    monkeypatch.setattr("qc.training.whisper_trainer.PASS", 1)
    checkpoint, steps = tmp_path / "checkpoint", []

    def run(out, resume=None, stop_at=None, epochs=4):
        def on_step(done, total, save):
            steps.append((done, total))
            if done == stop_at:
                save(checkpoint)
                raise Stopped

        fine_tune(EXAMPLES, str(base), "hi", tmp_path / out, resume, on_step, epochs)
        return (tmp_path / out / "transformers/model.safetensors").read_bytes()

    with pytest.raises(Stopped):
        run("resumed", stop_at=4)
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint"]
    resumed = run("resumed", checkpoint)
    assert steps == [(done, 8) for done in range(1, 9)]
    assert resumed == run("whole")
    with pytest.raises(ValueError, match="checkpoint is of other"):
        run("longer", checkpoint, epochs=5)


def test_the_encoder_is_the_librarys_and_texts_stay_text_within_the_decoder(base):
    import torch

    from qc.training.whisper_trainer import TunableWhisper

    whisper, mels = TunableWhisper(base, "hi"), torch.randn(1, 80, 3000)
    assert torch.equal(whisper.encode(mels), whisper.model.model.encoder(mels).last_hidden_state)
    end, long = whisper.ids["<|endoftext|>"], "कटक " * 100
    assert whisper.tokens("a <|endoftext|> b").count(end) == 1
    assert end not in whisper.tokens(long)
    assert whisper.loss([(hiss(1), long), (hiss(2), "")], full=False).isfinite()


def test_a_clip_that_whisper_cannot_hear_whole_teaches_nothing(base, tmp_path):
    def weights(*examples):
        fine_tune(examples, str(base), "hi", tmp_path, None, lambda *_: None, epochs=1)
        return (tmp_path / "transformers/model.safetensors").read_bytes()

    long = hiss(31)
    assert weights(EXAMPLES[0], (long, "एक")) == weights(EXAMPLES[0], (long[:0], "दो"))
    with pytest.raises(ValueError, match="up to 30 seconds"):
        weights((long, "एक"))


def test_a_wrong_base_or_a_missing_extra_is_named(base, hub, tmp_path, monkeypatch):
    def refused(name, cause):
        with pytest.raises(ModelUnavailable, match=cause):
            fine_tune(EXAMPLES, str(name), "hi", tmp_path / "out", None, lambda *_: None)

    refused("lab/nothing", "no such model")
    refused(write_wav2vec2(tmp_path / "other", {"<pad>": 0}), "not a multilingual Whisper")
    monkeypatch.setitem(sys.modules, "torch", None)
    refused(base, "extra `train`")
