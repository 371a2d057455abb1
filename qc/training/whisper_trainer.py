"""Train every weight of a Whisper, one pass at a time. Importing this loads PyTorch."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import WhisperForConditionalGeneration

from qc.audio.samples import FRAME, FRAMES_PER_S, RATE, Samples
from qc.speech.languages import whisper_code
from qc.speech.transformers_engine import DEVICE, load_weights
from qc.speech.whisper.conversion import convert
from qc.speech.whisper.engine import FULL_FRAMES, TAIL_S, features
from qc.training.learner import NothingToLearn

SEED = 0
BATCH = 16  # clips for each update
PASS = 4 if DEVICE == "cuda" else 1  # clips in memory at once
LEARNING_RATE, WARM_UP, MAX_NORM = 1e-5, 0.1, 1.0
# The engine cuts its input after the speech, but retries with all 30 s, which transformers uses.
FULL_INPUT_SHARE = 0.125
IGNORED = -100
# A language that Whisper has no token for takes over a neighbour's.
STAND_INS, STAND_IN = {"or": "bn", "mni": "bn"}, "hi"


class TunableWhisper:
    """A Hugging Face Whisper with the prompt for one language."""

    def __init__(self, folder: Path, language: str) -> None:
        self.model, self.processor = load_weights(WhisperForConditionalGeneration, folder, "sdpa")
        self.model.model.encoder.embed_positions.requires_grad_(False)
        self.ids = self.processor.tokenizer.get_vocab()
        code = whisper_code(language)
        self.token = self.stand_in = f"<|{code}|>"
        if self.token not in self.ids:
            self.stand_in = f"<|{STAND_INS.get(code, STAND_IN)}|>"

    def tokens(self, text: str) -> list[int]:
        """Return the prompt and the text, for the decoder to read and to predict.

        A text that does not fit loses its tail and its end mark, so it teaches no early stop.
        """
        prompt = ["<|startoftranscript|>", self.stand_in, "<|transcribe|>", "<|notimestamps|>"]
        written = self.processor.tokenizer.encode(
            "".join(f" {word}" for word in text.split()),
            add_special_tokens=False,
            split_special_tokens=True,
        )
        tokens = [*(self.ids[token] for token in prompt), *written, self.ids["<|endoftext|>"]]
        return tokens[: self.model.config.max_target_positions + 1]

    def encode(self, mels: Any) -> Any:
        """Run the encoder on input of any length. Its own `forward` takes only 30 s."""
        encoder = self.model.model.encoder
        hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mels)))).mT
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            hidden = layer(hidden, None)
        return encoder.layer_norm(hidden)

    def loss(self, examples: Sequence[tuple[Samples, str]], full: bool) -> Any:
        """Return the sum over the examples of each one's mean loss for a token."""
        longest_s = max(len(samples) for samples, _ in examples) / RATE
        frames = 2 * round((longest_s + TAIL_S) * FRAMES_PER_S / 2)
        frames = FULL_FRAMES if full else min(frames, FULL_FRAMES)
        mels = features(
            [samples for samples, _ in examples], self.model.config.num_mel_bins, frames
        )
        rows = [torch.tensor(self.tokens(text)) for _, text in examples]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, True, IGNORED).to(DEVICE)
        logits = self.model(
            encoder_outputs=(self.encode(torch.from_numpy(mels).to(DEVICE)),),
            decoder_input_ids=tokens[:, :-1].clamp(min=0),
            use_cache=False,
        ).logits
        wanted = tokens[:, 1:]
        losses = functional.cross_entropy(
            logits.flatten(0, 1), wanted.flatten(), ignore_index=IGNORED, reduction="none"
        )
        return (losses.view_as(wanted).sum(1) / (wanted != IGNORED).sum(1)).sum()

    def export(self, out: Path) -> None:
        """Write the model for CTranslate2 and for transformers. It cannot be trained afterwards."""
        self.model.zero_grad()
        self.model.generation_config.language = self.stand_in
        self.model.generation_config.task = "transcribe"
        self.model.half().save_pretrained(out / "transformers")
        self.processor.save_pretrained(out / "transformers")
        convert(out / "transformers", out, lambda: None)
        # The engine finds a language by its token's name, so this gives it the prompt of training.
        vocabulary = json.loads((out / "vocabulary.json").read_bytes())
        vocabulary[self.ids[self.stand_in]] = self.token
        (out / "vocabulary.json").write_text(json.dumps(vocabulary))


class Trainer:
    """AdamW with a linear warm-up and decay. All that is random follows from `done`."""

    def __init__(
        self, whisper: TunableWhisper, examples: Sequence[tuple[Samples, str]], epochs: int
    ) -> None:
        self.whisper, self.examples = whisper, examples
        self.done, self.total = 0, epochs * len(examples)
        random = np.random.default_rng(SEED)
        self.order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
        whisper.model.train().activation_checkpointing_enable()
        self.weights = [weight for weight in whisper.model.parameters() if weight.requires_grad]
        self.optimiser = torch.optim.AdamW(self.weights, weight_decay=0, fused=True)
        self.run = [len(examples), epochs, whisper.token, sum(w.numel() for w in self.weights)]

    def step(self) -> None:
        """Add a few clips' gradients, and update the weights if they complete a batch."""
        update = self.done // BATCH
        batch_end = min((update + 1) * BATCH, self.total)
        chosen = self.order[self.done : min(self.done + PASS, batch_end)].tolist()
        torch.manual_seed(SEED + self.done)
        full = torch.rand(()).item() < FULL_INPUT_SHARE
        halved = DEVICE == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        examples = (self.examples[number] for number in chosen)
        # A longer clip's text would teach words that the model cannot hear.
        if heard := [each for each in examples if 0 < len(each[0]) <= FULL_FRAMES * FRAME]:
            with torch.autocast(DEVICE, torch.bfloat16, enabled=halved):
                loss = self.whisper.loss(heard, full)
            (loss / (batch_end - update * BATCH)).backward()
        self.done += len(chosen)
        if self.done == batch_end:
            updates = math.ceil(self.total / BATCH)
            rising = math.ceil(WARM_UP * updates)
            share = min((update + 1) / rising, (updates - update) / (updates - rising + 1))
            self.optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            torch.nn.utils.clip_grad_norm_(self.weights, MAX_NORM)
            self.optimiser.step()
            self.optimiser.zero_grad()

    def save(self, path: Path) -> None:
        """Write a checkpoint, with the gradients of an unfinished batch, in one rename."""
        state = {
            "run": self.run,
            "done": self.done,
            "model": self.whisper.model.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "gradients": [weight.grad for weight in self.weights],
        }
        partial = path.with_name(f".{path.name}.partial")
        try:
            torch.save(state, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def export(self, out: Path) -> None:
        if not self.optimiser.state:
            raise NothingToLearn("Whisper learns only from clips of up to 30 seconds.")
        self.optimiser.state.clear()  # It holds twice the model's size.
        self.whisper.export(out)

    def resume(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        if state["run"] != self.run:
            raise ValueError("The checkpoint is of other clips, epochs, language or base model.")
        self.done = state["done"]
        self.whisper.model.load_state_dict(state["model"])
        self.optimiser.load_state_dict(state["optimiser"])
        for weight, gradient in zip(self.weights, state["gradients"], strict=True):
            weight.grad = None if gradient is None else gradient.to(DEVICE)
