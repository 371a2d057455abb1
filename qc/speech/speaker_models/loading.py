"""Finds the speaker model that a setting names.

"ge2e" is built in. Anything else is in WeSpeaker's layout: an ONNX file, a folder that holds one,
or "OWNER/REPOSITORY/FILE.onnx@SHA256" on huggingface.co. A relative path starts in the models
folder.
"""

import re
from functools import cache
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

from qc.audio.samples import Floats
from qc.speech.speaker_models import ge2e
from qc.speech.speaker_models.scales import GE2E
from qc.speech.speaker_models.wespeaker import WeSpeaker
from qc.weights import AtUrl, ModelFile, ModelUnavailable, fetch, models_dir

ON_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.onnx)@([0-9a-f]{64})")


class Encoder(Protocol):
    hop: int  # frames from the start of one window to the next

    def features(self, wave: Floats) -> Floats:
        """A row for each 10 ms frame."""

    def embed(self, windows: Floats) -> Floats:
        """(window, frame, feature) -> (window, dimension)."""


def download_for(model: str) -> ModelFile | None:
    """None for a model on disk."""
    if model == GE2E:
        return ge2e.WEIGHTS
    if not (named := ON_HUB.fullmatch(model)):
        return None
    repository, file, sha256 = named.groups()
    url = f"https://huggingface.co/{repository}/resolve/main/{quote(file)}"
    return ModelFile(f"speaker-{sha256[:16]}.onnx", sha256, AtUrl(url))


def on_disk(model: str) -> Path | None:
    if download := download_for(model):
        path = models_dir() / download.name
    else:
        path = models_dir() / model
    if model and path.is_dir() and len(inside := list(path.glob("*.onnx"))) == 1:
        return inside[0]
    return path if path.is_file() else None


@cache
def encoder(model: str) -> Encoder:
    if model == GE2E:
        return ge2e.Ge2e()
    download = download_for(model)
    if path := fetch(download) if download else on_disk(model):
        return WeSpeaker(path)
    raise ModelUnavailable(
        f"There is no speaker model {model!r}. Name {GE2E}, an ONNX file, a folder with one ONNX "
        "file in it, or OWNER/REPOSITORY/FILE.onnx@SHA256 on huggingface.co."
    )
