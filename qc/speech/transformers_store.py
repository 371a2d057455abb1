"""Keep transformers speech models in the models folder, and tell what kind each one is.

A source is a hub name or a folder. Only settings, vocabularies and safetensors are fetched: no
code and no pickles. Nothing here imports PyTorch or transformers.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from qc.audio.wav import RATE
from qc.hub import NEWEST, TIMEOUT_S, FetchProgress, NotOnHub, OnHub
from qc.speech.whisper.download import PINNED, weight_files
from qc.speech.whisper.store import CHECK_TIMEOUT_S, HUB_NAME
from qc.weights import ModelUnavailable, build_once, models_dir, sha256_of

CTC = ("ForCTC",)
SEQUENCE_TO_SEQUENCE = (
    *("ForConditionalGeneration", "ForSpeechToText", "SpeechEncoderDecoderModel"),
    *("SeamlessM4TModel", "SeamlessM4Tv2Model"),
)
SETTINGS = ("config.json", "preprocessor_config.json", "processor_config.json")
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
OTHER_FILES = (
    *("generation_config.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("tokenizer.json", "vocab.json", "added_tokens.json", "merges.txt", "normalizer.json"),
)
NO_WEIGHTS = "it has no model.safetensors, and other formats are not read, since they can run code"


def check(source: str) -> None:
    """Raise ModelUnavailable if the model could never run. No weights are fetched."""
    with _explained(source):
        if not (find_spec("torch") and find_spec("transformers")):
            raise ValueError("it needs the extra `train`: pip install 'batao[train]'")
        if (folder := folder_of(source)).is_dir():
            _check_settings(folder)
            if not all((folder / file).is_file() for file in weight_files(folder)):
                raise ValueError(NO_WEIGHTS)
        else:
            with tempfile.TemporaryDirectory() as scratch:
                _check_on_hub(source, Path(scratch), CHECK_TIMEOUT_S)


def is_ready(source: str) -> bool:
    with suppress(ModelUnavailable), _explained(source):
        if folder_of(source).is_dir():
            check(source)
            return True
    return False


def prepare(source: str, progress: FetchProgress | None = None) -> Path:
    """Return the model's folder, fetching it first if it is not here."""
    check(source)
    with _explained(source):
        folder = folder_of(source)
        build_once(folder, lambda built: _download(source, built, progress), progress)
    return folder


def prepare_adapter(source: str, code: str, progress: FetchProgress) -> None:
    """Fetch one language's adapter for a prepared model, from the same commit."""
    with _explained(source):
        target = folder_of(source) / f"adapter.{Path(code).name}.safetensors"
        if target.is_file():
            return
        if _is_folder(source):
            raise ValueError(f"it has no {target.name}")
        commit = (target.parent / "commit").read_text()
        OnHub(source, commit, target.name).download(target, progress)


def folder_of(source: str) -> Path:
    if _is_folder(source):
        return Path(source).expanduser()
    if not HUB_NAME.fullmatch(source):
        raise ValueError("it is neither a folder nor a hub name such as facebook/mms-1b-all")
    return models_dir() / "transformers" / source.replace("/", "--")


def is_ctc(folder: Path) -> bool:
    return _architecture(folder).endswith(CTC)


def read_json(folder: Path, file: str) -> dict[str, Any]:
    """Return what one of a model's JSON files holds, or nothing if it has no such file."""
    return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}


def _is_folder(source: str) -> bool:
    return bool(source) and Path(source).expanduser().is_dir()


def _architecture(folder: Path) -> str:
    return (read_json(folder, "config.json").get("architectures") or [""])[0]


def _check_settings(folder: Path) -> None:
    config, features, processor = (read_json(folder, file) for file in SETTINGS)
    if not config:
        raise ValueError("it has no config.json")
    if "auto_map" in config:
        raise ValueError("it comes with code of its own, which Batao never runs")
    rate = processor.get("feature_extractor", features).get("sampling_rate")
    if not _architecture(folder).endswith(CTC + SEQUENCE_TO_SEQUENCE):
        raise ValueError("it is not a speech recognition model")
    if not rate:
        raise ValueError("it is not a speech model, or lacks its preprocessor_config.json")
    if rate != RATE:
        raise ValueError(f"it takes audio at {rate} Hz, and Batao's is at {RATE}")


def _check_on_hub(name: str, folder: Path, timeout_s: float = TIMEOUT_S) -> str:
    """Fetch a model's settings to `folder`, check them, and return the commit to use."""
    commit = (
        PINNED[name][0]
        if name in PINNED
        else OnHub(name, NEWEST, "config.json", timeout_s).commit()
    )
    for file in SETTINGS:
        with suppress(NotOnHub):
            OnHub(name, commit, file, timeout_s).download(folder / file)
    _check_settings(folder)
    for file in WEIGHTS:
        with suppress(NotOnHub):
            return OnHub(name, commit, file, timeout_s).commit()
    raise ValueError(NO_WEIGHTS)


def _download(name: str, folder: Path, progress: FetchProgress | None) -> None:
    commit = _check_on_hub(name, folder)
    for file in (*OTHER_FILES, *WEIGHTS):
        with suppress(NotOnHub):
            OnHub(name, commit, file).download(folder / file, progress)
    for file in weight_files(folder):
        if not file.endswith(".safetensors"):
            raise ValueError(NO_WEIGHTS)
        if not (folder / file).is_file():
            OnHub(name, commit, file).download(folder / file, progress)
    for file, pinned in PINNED.get(name, ("", {}))[1].items():
        if sha256_of(folder / file) != pinned:
            raise OSError(f"the SHA-256 of {file} is not {pinned}")
    (folder / "commit").write_text(commit)


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except (OSError, AttributeError, KeyError, RuntimeError, TypeError, ValueError) as why:
        raise ModelUnavailable(f"Cannot use the model {source}: {why}.") from why
