"""Train the head with CTC, one batch at a time. Importing this loads PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional

from qc.speech.trained import head, letters, recogniser
from qc.training.learner import NothingToLearn
from qc.training.spool import Spool

SEED = 0
WIDTH, BLOCKS, KERNEL = 256, 3, 9
LEARNING_RATE, WARM_UP, WEIGHT_DECAY = 0.003, 0.15, 0.05
BATCH_FRAMES = 1100  # 22 s of speech.
EPOCHS, FEWEST_STEPS, MOST_STEPS, MOST_EPOCHS = 16, 1000, 60_000, 80
# Each time, an example is stretched and loses some channels and some runs of frames.
STRETCH, LOST_CHANNELS, LOST_FRAMES, LONGEST_LOSS = 0.2, 0.5, 0.1, 5
MEASURED_EXAMPLES = 500


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Two dimensions, since only that convolution has a fast kernel for single channels.
        self.mix = nn.Conv2d(WIDTH, WIDTH, (1, KERNEL), padding=(0, KERNEL // 2), groups=WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, hidden: Any) -> Any:
        mixed = self.mix(hidden.mT.unsqueeze(2)).squeeze(2).mT
        return self.down(functional.relu(self.up(self.norm(mixed))))


class Network(nn.Module):
    """The head, on standardised features. `qc.speech.trained.head` runs it without PyTorch."""

    def __init__(self, channels: int, alphabet: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.norm, self.letters = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, alphabet)

    def forward(self, features: Any, lengths: Any) -> Any:
        is_heard = (torch.arange(features.shape[1]) < lengths[:, None]).unsqueeze(2)
        hidden = self.project(features)
        for block in self.blocks:
            hidden = hidden + block(hidden * is_heard)
        return self.letters(self.norm(hidden)).log_softmax(2)


class Trainer:
    """AdamW with a linear warm-up and decay. All that is random follows from `done`."""

    def __init__(self, examples: Spool, language: str, threads: int) -> None:
        torch.set_num_threads(threads)
        self.examples, self.language = examples, language
        frames = np.array([entry.shape[0] for entry in examples.entries])
        # CTC writes one letter a frame at most.
        self.usable = np.flatnonzero(frames > [len(entry.text) for entry in examples.entries])
        if not len(self.usable):
            raise NothingToLearn(
                "No piece has enough speech for its text. Do they belong together?"
            )
        self.frames = frames
        written = {letter for text in self._texts() for letter in text}
        self.alphabet = ["", " ", *sorted(written - {" "})]
        self.places = {letter: place for place, letter in enumerate(self.alphabet)}
        self.mean, self.deviation = self._spread()
        torch.manual_seed(SEED)
        self.network = Network(len(self.mean), len(self.alphabet))
        self.optimiser = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.epoch, self.batches = 0, self._batches(0)
        each = len(self.batches)
        wanted = min(max(EPOCHS * each, FEWEST_STEPS), MOST_EPOCHS * each)
        self.done, self.total = 0, min(wanted, max(MOST_STEPS, 2 * each))

    def step(self) -> None:
        epoch, place = divmod(self.done, len(self.batches))
        if epoch != self.epoch:
            self.epoch, self.batches = epoch, self._batches(epoch)
        random = np.random.default_rng([SEED, epoch, place])
        batch = [self.examples[number] for number in self.batches[place]]
        rows = [torch.from_numpy(self._varied(features, random)) for features, _text in batch]
        lengths = torch.tensor([len(row) for row in rows])
        chances = self.network(nn.utils.rnn.pad_sequence(rows, batch_first=True), lengths)
        loss = functional.ctc_loss(
            chances.transpose(0, 1),
            torch.tensor([self.places[letter] for _features, text in batch for letter in text]),
            lengths,
            torch.tensor([len(text) for _features, text in batch]),
            zero_infinity=True,
        )
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.done += 1
        share = self.done / (self.total + 1)
        rate = LEARNING_RATE * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()

    def save(self, path: Path) -> None:
        torch.save([self.done, self.network.state_dict(), self.optimiser.state_dict()], path)

    def resume(self, path: Path) -> None:
        self.done, network, optimiser = torch.load(path, weights_only=True)
        self.network.load_state_dict(network)
        self.optimiser.load_state_dict(optimiser)

    def export(self, out: Path) -> None:
        spread = {"mean": torch.tensor(self.mean), "deviation": torch.tensor(self.deviation)}
        save_file(self.network.state_dict() | spread, out / head.FILE)
        settings = {
            "format": recogniser.FORMAT,
            "language": self.language,
            "alphabet": self.alphabet,
            "letters": letters.count(self._texts()),
        }
        (out / recogniser.SETTINGS).write_text(json.dumps(settings, ensure_ascii=False), "utf-8")

    def _texts(self) -> list[str]:
        return [self.examples.entries[number].text for number in self.usable]

    def _spread(self) -> tuple[Any, Any]:
        """Return each channel's mean and deviation, over the start of some examples."""
        some = self.usable[:: 1 + len(self.usable) // MEASURED_EXAMPLES]
        rows = np.concatenate([self.examples[n][0][:200:4].astype(np.float32) for n in some])
        return rows.mean(axis=0), rows.std(axis=0) + np.float32(1e-3)

    def _batches(self, epoch: int) -> list[Any]:
        """Return an epoch's batches, of examples that are about as long as each other."""
        random, frames = np.random.default_rng([SEED, epoch]), self.frames[self.usable]
        order = self.usable[np.argsort(frames * random.uniform(0.85, 1.15, len(frames)))]
        # Cut where the true order would be, so that every epoch has as many batches.
        edges = np.flatnonzero(np.diff(np.cumsum(np.sort(frames)) // BATCH_FRAMES)) + 1
        batches = np.split(order, edges)
        return [batches[number] for number in random.permutation(len(batches))]

    def _varied(self, features: Any, random: np.random.Generator) -> Any:
        length = max(1, round(len(features) * random.uniform(1 - STRETCH, 1 + STRETCH)))
        chosen = np.linspace(0, len(features) - 1, length).round().astype(int)
        rows = torch.from_numpy(features[chosen]).float().numpy()  # NumPy's own is slow.
        is_kept = random.random(len(self.mean)) > LOST_CHANNELS
        rows -= self.mean
        rows *= is_kept / (np.float32(1 - LOST_CHANNELS) * self.deviation)
        losses = random.poisson(LOST_FRAMES * length / ((1 + LONGEST_LOSS) / 2))
        for start in random.integers(length, size=losses):
            rows[start : start + random.integers(LONGEST_LOSS) + 1] = 0
        return rows
