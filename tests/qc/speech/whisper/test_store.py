"""Fetching and converting, with a miniature Whisper on a hub of the test's own."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from qc.speech.transcription import check, is_ready, prepare, transcribe
from qc.speech.whisper.store import folder_of
from qc.weights import ModelUnavailable
from tests.qc.hub import SECOND

NAME = "lab/whisper-mini"
SPECIAL = ["endoftext", "startoftranscript", "en", "translate", "transcribe", "notimestamps"]


def write_whisper(folder, value=1.0):
    norms = ["encoder.layer_norm", "decoder.layer_norm"]
    linears = []
    for side, attentions in (("encoder", ["self"]), ("decoder", ["self", "encoder"])):
        at = f"{side}.layers.0"
        norms += [f"{at}.final_layer_norm", *(f"{at}.{a}_attn_layer_norm" for a in attentions)]
        linears += [f"{at}.fc1", f"{at}.fc2"]
        linears += [f"{at}.{a}_attn.{p}_proj" for a in attentions for p in ("q", "k", "v", "out")]
    tables = ["encoder.embed_positions", "decoder.embed_positions", "decoder.embed_tokens"]
    shapes = dict.fromkeys(norms, 8) | dict.fromkeys(linears + tables, (8, 8))
    shapes |= {"encoder.conv1": (8, 80, 3), "encoder.conv2": (8, 8, 3)}
    weights = {f"model.{n}.weight": np.full(shape, value, "f4") for n, shape in shapes.items()}
    weights |= {f"model.{n}.bias": np.zeros(8, "f4") for n in shapes}
    sizes = {f"{s}coder_{n}": 1 for s in ("en", "de") for n in ("layers", "attention_heads")}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    for file, content in {
        "config.json": {"model_type": "whisper", "vocab_size": 8, **sizes},
        "vocab.json": {"a": 0},
        "added_tokens.json": {f"<|{token}|>": n for n, token in enumerate(SPECIAL, 1)},
    }.items():
        (folder / file).write_text(json.dumps(content))


@pytest.fixture(autouse=True)
def published(hub):
    write_whisper(hub.folder(NAME))
    return hub.folder(NAME)


def test_converting_and_running_load_no_pytorch(published):
    program = (
        "import sys, qc.speech.whisper.engine; from qc.speech.whisper.store import prepare; "
        f"prepare({str(published)!r}); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "ctranslate2.specs" in loaded
    assert not {"torch", "transformers"} & loaded


def test_simultaneous_calls_fetch_once_and_then_need_no_hub(published):
    assert not is_ready(NAME)
    reports = []
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: prepare(NAME, lambda *report: reports.append(report)), range(3)))
    size = (published / "model.safetensors").stat().st_size
    assert reports.count(("model.safetensors", size, size)) == 1
    shutil.rmtree(published)
    prepare(NAME)
    assert is_ready(NAME)


def test_a_model_that_changed_since_its_first_fetch_is_refused(published):
    prepare(NAME)
    shutil.rmtree(folder_of(NAME))
    write_whisper(published, 2.0)
    with pytest.raises(ModelUnavailable, match=r"SHA-256 of model\.safetensors"):
        prepare(NAME)
    assert not is_ready(NAME)
    assert not list(folder_of(NAME).parent.glob(".fetching*"))


def test_a_model_is_fetched_again_at_the_commit_of_its_first_fetch(hub):
    prepare(NAME)
    first = (folder_of(NAME) / "model.bin").read_bytes()
    shutil.rmtree(folder_of(NAME))
    write_whisper(hub.folder(NAME, SECOND), 2.0)
    hub.newest = SECOND
    prepare(NAME)
    assert (folder_of(NAME) / "model.bin").read_bytes() == first


def test_hashes_that_were_recorded_without_a_commit_still_hold(published):
    prepare(NAME)
    shutil.rmtree(folder_of(NAME))
    folder_of(NAME).with_suffix(".commit").unlink()
    write_whisper(published, 2.0)
    with pytest.raises(ModelUnavailable, match=r"SHA-256 of model\.safetensors"):
        prepare(NAME)
    write_whisper(published)
    prepare(NAME)


def test_a_gated_model_is_fetched_with_a_token(hub, monkeypatch):
    hub.token = "right"
    with pytest.raises(ModelUnavailable, match="HF_TOKEN"):
        prepare(NAME)
    monkeypatch.setenv("HF_TOKEN", "right")
    prepare(NAME)
    assert is_ready(NAME)


def test_a_folder_is_converted_again_when_its_weights_change(published):
    prepare(str(published))
    converted = folder_of(str(published))
    assert folder_of(str(converted)) == converted
    assert is_ready(str(converted))
    write_whisper(published, 2.0)
    assert not is_ready(str(published))


def test_a_ctranslate2_model_on_the_hub_is_used_as_it_is(hub):
    prepare(NAME)
    hub.publish("lab/converted", folder_of(NAME))
    prepare("lab/converted")
    assert (folder_of("lab/converted") / "vocabulary.json").is_file()


@pytest.mark.parametrize("model", ["lab/missing", "", "../up/wards", "small", "qc/audio"])
def test_an_unusable_model_names_the_fix(model):
    assert not is_ready(model)
    with pytest.raises(ModelUnavailable, match="choose a folder"):
        prepare(model)


def test_a_damaged_model_is_not_the_recordings_fault(published):
    (published / "model.bin").write_bytes(b"")
    with pytest.raises(ModelUnavailable, match="Could not load"):
        transcribe([], str(published), "en")


def test_a_usable_model_is_checked_without_its_weights_or_ctranslate2(hub, published):
    program = (
        "import sys; from qc.speech.whisper.recogniser import check; "
        f"check({NAME!r}); check({str(published)!r}); print(*sys.modules)"
    )
    assert "ctranslate2" not in subprocess.check_output([sys.executable, "-c", program], text=True)
    assert len(hub.starts) == 1  # config.json
    assert not is_ready(NAME)


def test_a_pinned_or_prepared_model_is_checked_with_no_hub(hub):
    prepare(NAME)
    hub.publish("lab/converted", folder_of(NAME))
    check("lab/converted")
    hub.error = 500
    for model in (NAME, str(folder_of(NAME)), "openai/whisper-large-v3-turbo"):
        check(model)
    with pytest.raises(ModelUnavailable, match="error 500"):
        check("lab/converted")


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", '{"model_type": "wav2vec2"}', "a wav2vec2 model.*transformers:"),
        ("config.json", '{"bos_token": "<s>"}', "does not describe a Whisper"),
        ("config.json", "[1]", "damaged"),
        ("config.json", None, "no such model|no config.json"),
        ("model.safetensors", None, "no model.safetensors"),
        ("added_tokens.json", None, "no tokenizer.json"),
    ],
)
def test_a_model_that_could_never_run_is_refused_with_the_cause(published, file, content, cause):
    (published / file).unlink()
    if content:
        (published / file).write_text(content)
    for model in (NAME, str(published)):
        with pytest.raises(ModelUnavailable, match=cause):
            check(model)


@pytest.mark.parametrize("model", ["", "../up/wards", "small"])
def test_a_name_that_is_no_model_is_refused(model):
    with pytest.raises(ModelUnavailable, match="neither a folder nor a hub name"):
        check(model)
