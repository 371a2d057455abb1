"""Fine-tune a whole Whisper with transformers. Importing this loads no PyTorch."""

from collections.abc import Callable, Sequence
from pathlib import Path

from qc.audio.samples import Samples
from qc.hub import FetchProgress
from qc.speech import transformers_store as store
from qc.weights import ModelUnavailable

EPOCHS = 3

# The clips seen, the clips to see in all epochs, and a function that writes a checkpoint file.
OnStep = Callable[[int, int, Callable[[Path], None]], None]


def fine_tune(
    examples: Sequence[tuple[Samples, str]],
    base: str,
    language: str,
    out: Path,
    resume: Path | None,
    on_step: OnStep,
    epochs: int = EPOCHS,
) -> None:
    """Teach `base`, a hub name or a Hugging Face folder, to write these clips' texts.

    `on_step` is called after every forward and backward pass, and may raise to stop. With the same
    arguments, a run continues exactly from the checkpoint `resume`. At the end `out` holds an int8
    CTranslate2 model, and `out/transformers` the same in Hugging Face's files.

    Clips are read one pass at a time, and any over Whisper's 30 s is passed over.
    Raises ModelUnavailable, or ValueError for no clip to learn from or another run's checkpoint.
    """
    if not examples or epochs < 1:
        raise ValueError("Fine-tuning needs at least one clip and one epoch.")
    folder = prepare_base(base)
    from qc.training.whisper_trainer import Trainer, TunableWhisper

    whisper = TunableWhisper(folder, language)
    trainer = Trainer(whisper, examples, epochs)
    if resume:
        trainer.resume(resume)
    while trainer.done < trainer.total:
        trainer.run_pass()
        on_step(trainer.done, trainer.total, trainer.save)
    if not trainer.optimiser.state:
        raise ValueError("Whisper learns only from clips of up to 30 seconds, and there is none.")
    del trainer  # The optimiser holds twice the model's size.
    whisper.export(out)


def prepare_base(base: str, progress: FetchProgress | None = None) -> Path:
    """Return the folder of a multilingual Whisper, fetching it first if need be."""
    folder = store.prepare(base, progress)
    config = store.read_json(folder, "config.json")
    if config.get("model_type") != "whisper" or config["vocab_size"] < 51_865:
        raise ModelUnavailable(f"Cannot fine-tune {base}: it is not a multilingual Whisper.")
    return folder
