"""Recognisers named `transformers:...`, with miniature models on a hub of the test's own."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from qc.audio.samples import RATE, Clip
from qc.speech.transcription import check, is_ready, prepare, transcribe
from qc.speech.whisper.windows import Window
from qc.weights import ModelUnavailable, models_dir
from tests.qc.hub import SECOND
from tests.qc.models import train_extra
from tests.qc.sounds import hiss
from tests.qc.tiny_models import write_wav2vec2

NAME = "transformers:lab/speech"
MARKS = {"<pad>": 0, "<s>": 1, "</s>": 2, "<unk>": 3, "|": 4}
CLIP = Clip(hiss(12), [(1, 2), (9, 10)])


@pytest.fixture
def published(hub):
    train_extra()
    return write_wav2vec2(hub.folder("lab/speech"), MARKS | {"L": 5, "A": 6})


def test_a_model_is_fetched_once_without_its_code_and_drafts_only_speech(published):
    (published / "modeling.py").write_text("raise SystemExit")
    (published / "pytorch_model.bin").write_text("a pickle")
    check(NAME)
    assert not is_ready(NAME)
    prepare(NAME)
    shutil.rmtree(published)
    assert is_ready(NAME)
    assert not {".py", ".bin"} & {file.suffix for file in models_dir().rglob("*")}
    draft, silent = transcribe([CLIP, Clip(hiss(1), [])], NAME, "en")
    assert [piece[:2] for piece in draft.pieces] == [[0.5, 2.5], [8.5, 10.5]]
    assert [word[2] for word in draft.words] == draft.text.split()
    assert all(0.5 <= a < b <= 2.5 or 8.5 <= a < b <= 10.5 for a, b, *_ in draft.words)
    assert 0 < draft.confidence < 1
    assert (silent.text, silent.confidence) == ("", None)


def test_frames_become_timed_words(published):
    from transformers import AutoTokenizer

    from qc.speech.transformers_engine import timed_words

    best = [0, 6, 5, 5, 0, 5, 4, 4, 3, 6]
    chances = [0.1, 0.9, 0.4, 0.7, 0.1, 0.8, 0.1, 0.1, 0.1, 0.6]
    words = timed_words(
        AutoTokenizer.from_pretrained(published), 0, best, chances, Window(CLIP, 2, 3)
    )
    assert words == [[2.1, 2.6, "all", 0.7], [2.9, 3.0, "a", 0.6]]


def test_mms_takes_each_languages_adapter_from_the_commit_first_fetched(hub):
    train_extra()
    letters = {"eng": "a", "ory": "କ", "urd-script_arabic": "ب", "urd-script_latin": "b"}
    vocabulary = {code: MARKS | {letter: 5} for code, letter in letters.items()}
    vocabulary["ory"] = MARKS | {"ଖ": 5, "କ": 6}
    write_wav2vec2(hub.folder("lab/speech"), vocabulary, always=letters)
    prepare(NAME)
    hub.newest = SECOND
    drafts = [transcribe([CLIP], NAME, language)[0] for language in ("or-IN", "ur", "or")]
    assert [draft.text for draft in drafts] == ["କ କ", "ب ب", "କ କ"]
    assert len([*models_dir().rglob("adapter.*")]) == 2
    for language, cause in (("ta", "has no language tam"), (None, "must be told the language")):
        with pytest.raises(ModelUnavailable, match=cause):
            transcribe([CLIP], NAME, language)


@pytest.mark.parametrize("on_hub", [True, False])
@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", None, "no such model|no config.json"),
        ("config.json", {"architectures": ["BertForMaskedLM"]}, "not a speech recognition model"),
        ("config.json", {"auto_map": {"AutoModel": "modeling.Model"}}, "code of its own"),
        ("preprocessor_config.json", None, "not a speech model"),
        ("preprocessor_config.json", {"sampling_rate": 8000}, "8000 Hz"),
        ("model.safetensors", None, "no model.safetensors"),
    ],
)
def test_check_names_the_cause(published, on_hub, file, change, cause):
    path = published / file
    if change:
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    else:
        path.unlink()
    name = NAME if on_hub else f"transformers:{published}"
    for refusing in (check, prepare):
        with pytest.raises(ModelUnavailable, match=cause):
            refusing(name)
    assert not is_ready(name)


def test_damaged_weights_make_the_model_unavailable(published):
    (published / "model.safetensors").write_text("cut short")
    with pytest.raises(ModelUnavailable, match="Could not load"):
        transcribe([Clip(np.zeros(RATE, np.int16), [(0, 1)])], f"transformers:{published}", "en")


def test_check_names_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ModelUnavailable, match=r"batao\[train\]"):
        check(NAME)


def test_what_the_web_server_calls_loads_no_pytorch(published):
    program = (
        "import sys, qc.training.full; from qc.speech.transcription import check, is_ready; "
        f"check({NAME!r}); assert is_ready('transformers:{published}'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "transformers"} & set(loaded)
