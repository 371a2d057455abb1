"""The head: what PyTorch trains is what NumPy runs, and a resumed run ends the same."""

import json
import subprocess
import sys

import numpy as np
import pytest

from qc.speech import transcription
from qc.speech.trained.head import Head
from qc.speech.trained.letters import Letters
from qc.speech.trained.search import words_in
from qc.training.learner import NothingToLearn
from qc.training.spool import Spool
from qc.weights import ModelUnavailable
from tests.qc.models import train_extra

SOUNDS = dict(zip("ക ടല്", np.random.default_rng(0).normal(size=(5, 24)), strict=True))
TEXTS = ["കട ലട", "ടല് കല", "ലക ട്ട", "കല് ടക ലല"] * 3


def said(text, seed=0):
    rows = np.array([row for c in text for row in (SOUNDS[c], SOUNDS[c], SOUNDS[c], np.zeros(24))])
    return (rows + np.random.default_rng(seed).normal(0, 0.1, rows.shape)).astype(np.float16)


@pytest.fixture
def trainer(tmp_path):
    train_extra()
    from qc.training.head_trainer import Trainer

    spool = Spool(tmp_path)

    def make(*examples):
        for features, text in examples:
            spool.append(features, text)
        return Trainer(spool, "ml", 1)

    yield make
    spool.close()


def finish(learner, out):
    while learner.done < learner.total:
        learner.step()
    out.mkdir()
    learner.export(out)
    return (out / "head.safetensors").read_bytes()


def test_it_spells_a_new_word_without_pytorch_and_resumes_exactly(trainer, tmp_path):
    import torch

    too_fast = (said("ക"), "x" * 9)
    first = trainer(too_fast, *((said(text, n), text) for n, text in enumerate(TEXTS)))
    for _ in range(30):
        first.step()
    first.save(tmp_path / "checkpoint")
    whole, second = finish(first, tmp_path / "model"), trainer()
    second.resume(tmp_path / "checkpoint")
    assert second.done == 30
    assert finish(second, tmp_path / "again") == whole

    features = said("ടകല കട", 99).astype(np.float32)
    chances = Head(tmp_path / "model").chances(features)
    standard = torch.tensor((features - first.mean) / first.deviation)
    theirs = first.network.eval()(standard[None], torch.tensor([len(features)]))[0].exp()
    assert chances == pytest.approx(theirs.detach().numpy(), abs=1e-4)
    settings = json.loads((tmp_path / "model/recogniser.json").read_text())
    assert "x" not in settings["alphabet"]
    words = words_in(chances, settings["alphabet"], Letters(settings["letters"]))
    assert [word.text for word in words] == ["ടകല", "കട"]


def test_text_that_cannot_fit_its_speech_is_refused(trainer):
    with pytest.raises(NothingToLearn, match="enough speech"):
        trainer((said("ക"), "a long text"), (np.empty((0, 0), np.float16), "a"))


def test_a_damaged_folder_is_named(tmp_path):
    (tmp_path / "recogniser.json").write_text('{"format": 2}')
    with pytest.raises(ModelUnavailable, match=r"needs .*head\.safetensors"):
        transcription.check(str(tmp_path))
    (tmp_path / "encoder").mkdir()
    for name in ("head.safetensors", "encoder/model.bin"):
        (tmp_path / name).touch()
    with pytest.raises(ModelUnavailable, match="later version"):
        transcription.transcribe([], str(tmp_path), "ml")


def test_choosing_a_method_loads_no_pytorch():
    code = "import sys, qc.training.methods; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
