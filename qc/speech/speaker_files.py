"""Find the file of the speaker model that a setting names, without loading it."""

import re
from pathlib import Path

from qc.hub import NEWEST, OnHub
from qc.speech.similarity import GE2E
from qc.weights import InWheel, ModelFile, models_dir

ON_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([0-9a-f]{40}))?/(.+\.onnx)@([0-9a-f]{64})")

GE2E_WEIGHTS = ModelFile(
    name="resemblyzer-0.1.4.pt",
    sha256="39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
    origin=InWheel("resemblyzer==0.1.4", "resemblyzer/pretrained.pt"),
)


def download_for(model: str) -> ModelFile | None:
    """Return the file to fetch for a model, or None for a model on disk."""
    if model == GE2E:
        return GE2E_WEIGHTS
    if not (named := ON_HUB.fullmatch(model)):
        return None
    repository, commit, file, sha256 = named.groups()
    return ModelFile(
        f"speaker-{sha256[:16]}.onnx", sha256, OnHub(repository, commit or NEWEST, file)
    )


def on_disk(model: str) -> Path | None:
    if download := download_for(model):
        path = models_dir() / download.name
    else:
        path = models_dir() / model
    if model and path.is_dir() and len(inside := list(path.glob("*.onnx"))) == 1:
        return inside[0]
    return path if path.is_file() else None
