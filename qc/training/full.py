"""Fine-tune a whole Whisper with transformers. Importing this loads no PyTorch."""

from collections.abc import Sequence
from pathlib import Path

from qc.audio.samples import Clip, Samples
from qc.hub import FetchProgress
from qc.scoring.normalisation import TAG
from qc.speech import transformers_store as store
from qc.training.learner import Learner
from qc.weights import ModelUnavailable

EPOCHS = 3


class Full:
    """Teaches `base`, a hub name or a Hugging Face folder, to write the examples' texts.

    It leaves an int8 CTranslate2 model, and the same in Hugging Face's files under `transformers`.
    """

    longest_s = 30.0

    def __init__(self, base: str, language: str) -> None:
        self.base, self.language = base, language

    def check(self) -> None:
        store.check(self.base)

    def prepare(self, out: Path, progress: FetchProgress | None = None) -> None:
        prepare_base(self.base, progress)

    def encode(self, clip: Clip) -> Samples:
        return clip.samples

    def spell(self, text: str) -> str:
        return " ".join(TAG.sub(" ", text).split())

    def learner(self, examples: Sequence[tuple[Samples, str]], epochs: int = EPOCHS) -> Learner:
        folder = prepare_base(self.base)
        from qc.training.whisper_trainer import Trainer, TunableWhisper

        return Trainer(TunableWhisper(folder, self.language), examples, epochs)


def prepare_base(base: str, progress: FetchProgress | None = None) -> Path:
    """Return the folder of a multilingual Whisper, fetching it first if need be."""
    folder = store.prepare(base, progress)
    config = store.read_json(folder, "config.json")
    if config.get("model_type") != "whisper" or config["vocab_size"] < 51_865:
        raise ModelUnavailable(f"Cannot fine-tune {base}: it is not a multilingual Whisper.")
    return folder
