import os
import pickle

import numpy as np
import onnx
import pytest
from onnx import helper

from qc.hub import OnHub
from qc.speech.speaker_files import download_for
from qc.speech.speaker_models import load_encoder, read_weights
from qc.speech.voices import DEFAULT_MODEL, analyse_voice, is_ready, prepare
from qc.weights import ModelUnavailable
from tests.qc.sounds import take
from tests.qc.speech.clips import clip


def save_model(path, bands):
    """WeSpeaker's layout at its smallest: the embedding is each band's peak."""
    graph = helper.make_graph(
        [helper.make_node("ReduceMax", ["feats"], ["embs"], axes=[1], keepdims=0)],
        "peaks",
        [helper.make_tensor_value_info("feats", onnx.TensorProto.FLOAT, [1, None, bands])],
        [helper.make_tensor_value_info("embs", onnx.TensorProto.FLOAT, [1, bands])],
    )
    opsets = [helper.make_opsetid("", 16)]
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=opsets), path)


@pytest.mark.parametrize("name", ["", "mine.onnx"])
def test_a_users_model_works_as_a_folder_or_a_file(models, tmp_path, name):
    save_model(tmp_path / "mine.onnx", 80)
    model = str(tmp_path / name)
    prepare(model)
    voice = analyse_voice(clip(take(1)), model)
    assert is_ready(model)
    assert (voice.model, voice.embedding.shape) == (model, (80,))
    assert np.linalg.norm(voice.embedding) == pytest.approx(1)


def test_a_model_that_is_missing_or_of_another_kind_is_unavailable(tmp_path):
    save_model(tmp_path / "narrow.onnx", 40)
    (tmp_path / "text.onnx").write_text("not a model")
    for name in ("narrow.onnx", "text.onnx", "absent.onnx", ""):
        with pytest.raises(ModelUnavailable, match="speaker model"):
            load_encoder(str(tmp_path / name))


def test_an_empty_models_folder_is_not_ready(models, tmp_path, monkeypatch):
    assert is_ready(DEFAULT_MODEL)
    monkeypatch.setenv("BATAO_MODELS_DIR", str(tmp_path))
    assert not is_ready(DEFAULT_MODEL)


def test_a_hub_model_is_fetched_only_with_its_hash():
    file = download_for(f"lab/voices/onnx/CAM++.onnx@{'a' * 64}")
    assert file.sha256 == "a" * 64
    assert file.origin == OnHub("lab/voices", "main", "onnx/CAM++.onnx")
    assert download_for("lab/voices/onnx/CAM++.onnx") is None


def test_a_checkpoint_cannot_name_code(tmp_path):
    (tmp_path / "weights.pt").write_bytes(pickle.dumps(os.getcwd))
    with pytest.raises(pickle.UnpicklingError, match="getcwd"):
        read_weights(tmp_path / "weights.pt", "model_state")
