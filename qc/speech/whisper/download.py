"""Download a Whisper model's files from the hub, and check them against their pinned SHA-256."""

import json
from pathlib import Path

from qc.hub import NEWEST, FetchProgress, NotOnHub, OnHub
from qc.weights import sha256_of

_TOKENIZER = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"

# Each model's commit on the hub, and the SHA-256 of its files.
PINNED: dict[str, tuple[str, dict[str, str]]] = {
    "openai/whisper-tiny": (
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        {
            "config.json": "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
            "tokenizer.json": _TOKENIZER,
            "model.safetensors": "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        },
    ),
    "openai/whisper-base": (
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        {
            "config.json": "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
            "tokenizer.json": _TOKENIZER,
            "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        },
    ),
    "openai/whisper-small": (
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        {
            "config.json": "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
            "tokenizer.json": _TOKENIZER,
            "model.safetensors": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        },
    ),
    "openai/whisper-large-v3-turbo": (
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        {
            "config.json": "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a",
            "tokenizer.json": "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd",
            "model.safetensors": "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
        },
    ),
}


def download(name: str, folder: Path, target: Path, progress: FetchProgress | None) -> None:
    """Download a model's files to `folder`.

    A model that is not in PINNED is pinned when it is first fetched: its commit and hashes are
    recorded beside `target`, the folder where it will be kept.
    """
    pins, pinned_commit = Path(f"{target}.sha256.json"), Path(f"{target}.commit")
    if name in PINNED:
        revision, hashes = PINNED[name]
    elif pins.is_file():
        # Earlier versions recorded only the hashes.
        revision = pinned_commit.read_text().strip() if pinned_commit.is_file() else NEWEST
        hashes = json.loads(pins.read_text())
    else:
        revision, hashes = OnHub(name, NEWEST, "config.json").commit(), {}

    def get(*files: str) -> None:
        for file in files:
            OnHub(name, revision, file).download(folder / file, progress)

    def found(file: str) -> bool:
        try:
            get(file)
        except NotOnHub:
            return False
        return True

    if hashes:
        for file, pinned in hashes.items():
            get(file)
            if sha256_of(folder / file) != pinned:
                record = "" if name in PINNED else f", as recorded in {pins}"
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
    pinned_commit.write_text(revision)
    pins.write_text(json.dumps({file.name: sha256_of(file) for file in folder.iterdir()}, indent=1))


def weight_files(folder: Path) -> list[str]:
    index = folder / "model.safetensors.index.json"
    if not index.is_file():
        return ["model.safetensors"]
    shards = json.loads(index.read_bytes())["weight_map"].values()
    return sorted({Path(shard).name for shard in shards})  # never a path out of the folder
