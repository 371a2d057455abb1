"""Keep Whisper models in the models folder, fetching and converting each one once."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout
from safetensors import SafetensorError

from qc.hub import NEWEST, FetchProgress, NotOnHub, OnHub
from qc.speech.whisper.download import PINNED, download, weight_files
from qc.weights import ModelUnavailable, models_dir

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
FAILURES = (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError)
CHECK_TIMEOUT_S = 10  # someone is waiting for a form


def check(model: str) -> None:
    """Raise ModelUnavailable if the model could never run. Only its config.json is fetched."""
    try:
        if _is_folder(model):
            folder = Path(model).expanduser()
            _check_files(folder / "config.json", lambda file: (folder / file).is_file())
        elif not (folder_of(model) / "model.bin").is_file() and model not in PINNED:
            _check_on_hub(model)
    except FAILURES as why:
        raise ModelUnavailable(f"Cannot use {model} as a Whisper model: {why}.") from why


def is_ready(model: str) -> bool:
    """Return whether the model can be used with no download and no conversion."""
    try:
        return (folder_of(model) / "model.bin").is_file()
    except FAILURES:
        return False


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    """Fetch and convert a model: a hub name, or a Hugging Face or CTranslate2 folder."""
    if is_ready(model):
        return
    report = progress or (lambda name, done, total: None)
    try:
        target = folder_of(model)
        target.parent.mkdir(parents=True, exist_ok=True)
        with _wait_for(FileLock(f"{target}.lock"), model, report):
            if not is_ready(model):
                _build(model, target, report)
    except FAILURES as why:
        raise ModelUnavailable(
            f"Could not prepare the Whisper model {model}: {why}. Check its name and try again "
            "with a network connection, or choose a folder that holds the model's config.json, "
            "tokenizer.json and model.safetensors, or a CTranslate2 copy of it."
        ) from why


def folder_of(model: str) -> Path:
    """Return the folder that holds, or will hold, the model in CTranslate2's format."""
    source = Path(model).expanduser()
    if not _is_folder(model):
        if not HUB_NAME.fullmatch(model):
            raise ValueError("it is neither a folder nor a hub name such as openai/whisper-small")
        return models_dir() / "whisper" / model.replace("/", "--")
    if (source / "model.bin").is_file():
        return source
    # New weights in the same folder are a new model.
    stats = [(source / file).stat() for file in weight_files(source)]
    identity = repr((source.resolve(), [(stat.st_size, stat.st_mtime_ns) for stat in stats]))
    return models_dir() / "whisper" / f"folder-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"


def _check_on_hub(name: str) -> None:
    def has(file: str) -> bool:
        try:
            return bool(OnHub(name, NEWEST, file, CHECK_TIMEOUT_S).commit())
        except NotOnHub:
            return False

    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch) / "config.json"
        OnHub(name, NEWEST, config.name, CHECK_TIMEOUT_S).download(config)
        _check_files(config, has)


def _check_files(config: Path, has: Callable[[str], bool]) -> None:
    if not config.is_file():
        raise ValueError("it has no config.json")
    try:
        settings = dict(json.loads(config.read_bytes()))
    except (TypeError, ValueError) as why:
        raise ValueError("its config.json is damaged") from why
    kind = settings.get("model_type")
    if kind == "whisper":
        if not (
            has("model.safetensors") or has("model.safetensors.index.json") or has("model.bin")
        ):
            raise ValueError("it has no model.safetensors, and pytorch_model.bin is not read")
        if not (has("tokenizer.json") or (has("vocab.json") and has("added_tokens.json"))):
            raise ValueError("it has no tokenizer.json, nor vocab.json with added_tokens.json")
    elif kind:
        raise ValueError(
            f"it is a {kind} model. If it recognises speech, write transformers: before its name"
        )
    elif "lang_ids" not in settings and "suppress_ids" not in settings:  # CTranslate2's own
        raise ValueError("its config.json does not describe a Whisper")
    elif not (has("model.bin") and (has("vocabulary.json") or has("vocabulary.txt"))):
        raise ValueError("it lacks model.bin or its vocabulary")


def _is_folder(model: str) -> bool:
    return bool(model) and Path(model).expanduser().is_dir()


def _wait_for(lock: FileLock, model: str, progress: FetchProgress) -> AcquireReturnProxy:
    while True:
        try:
            return lock.acquire(timeout=2)
        except Timeout:
            progress(model, 0, 0)


def _build(model: str, target: Path, progress: FetchProgress) -> None:
    from qc.speech.whisper.conversion import convert  # so that `is_ready` loads no CTranslate2

    scratch = target.with_name(f".fetching-{target.name}")
    shutil.rmtree(scratch, ignore_errors=True)  # a killed process can leave gigabytes here
    fetched, built = scratch / "fetched", scratch / "built"
    try:
        fetched.mkdir(parents=True)
        built.mkdir()
        if _is_folder(model):
            fetched = Path(model).expanduser()
        else:
            download(model, fetched, target, progress)
        if (fetched / "model.bin").is_file():
            built = fetched
        else:
            convert(fetched, built, lambda: progress(model, 0, 0))
        shutil.rmtree(target, ignore_errors=True)
        built.rename(target)  # one rename, so that nobody sees half a model
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
