"""Downloads a Whisper model's files from the hub, and holds them to their pinned SHA-256."""

import json
from pathlib import Path
from urllib.error import HTTPError

from qc.speech.whisper.known import KNOWN
from qc.weights import HUB, AtUrl, FetchProgress, sha256_of


def download(name: str, folder: Path, pins: Path, progress: FetchProgress | None) -> None:
    """A model that Batao does not know is pinned in the file `pins` when first fetched."""
    revision, hashes = KNOWN.get(name, ("main", {}))
    if not hashes and pins.is_file():
        hashes = json.loads(pins.read_text())

    def get(*files: str) -> None:
        for file in files:
            AtUrl(f"{HUB}/{name}/resolve/{revision}/{file}").download(folder / file, progress)

    def found(file: str) -> bool:
        try:
            get(file)
        except HTTPError as refusal:
            if refusal.code != 404:
                raise
            return False
        return True

    if hashes:
        for file, pinned in hashes.items():
            get(file)
            if sha256_of(folder / file) != pinned:
                record = "" if name in KNOWN else f", as recorded in {pins}"
                raise OSError(f"the SHA-256 of {file} is not {pinned}{record}")
        return

    get("config.json")
    if "model_type" not in json.loads((folder / "config.json").read_bytes()):  # CTranslate2's
        get("model.bin")
        if not found("vocabulary.json"):
            get("vocabulary.txt")
    else:
        if not found("tokenizer.json"):
            get("vocab.json", "added_tokens.json")
        if not found("model.safetensors"):
            get("model.safetensors.index.json")
            get(*weight_files(folder))
    pins.write_text(json.dumps({file.name: sha256_of(file) for file in folder.iterdir()}, indent=1))


def weight_files(folder: Path) -> list[str]:
    index = folder / "model.safetensors.index.json"
    if not index.is_file():
        return ["model.safetensors"]
    shards = json.loads(index.read_bytes())["weight_map"].values()
    return sorted({Path(shard).name for shard in shards})  # never a path out of the folder
