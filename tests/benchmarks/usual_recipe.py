"""The usual way to fine-tune Whisper with transformers, stopped after a budget of CPU time."""

import itertools
import random
import time

import torch

from qc.audio.samples import FULL_SCALE, RATE
from qc.training.full import prepare_base
from qc.training.whisper_trainer import TunableWhisper

BATCH, LEARNING_RATE, WARM_UP = 8, 1e-5, 0.1


def train_for(cpu_s, examples, language, out, base="openai/whisper-small"):
    """Train on (samples, text) pairs, leave a model in `out`, and return the clips seen.

    The recipe's 500 steps of warm-up become a tenth of the budget. In its favour, the rate never
    decays, a last part of a batch is used, and loading and saving are not counted.
    """
    torch.set_num_threads(1)
    torch.manual_seed(0)
    whisper = TunableWhisper(prepare_base(base), language)
    model = whisper.model.cpu().train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0, fused=True)
    order = random.Random(0).sample(range(len(examples)), len(examples))
    started = time.process_time()
    for seen, number in enumerate(itertools.cycle(order), 1):
        samples, text = examples[number]
        padded = whisper.processor.feature_extractor(
            samples / FULL_SCALE, sampling_rate=RATE, return_tensors="pt"
        )
        labels = torch.tensor([whisper.tokens(text)[1:]])
        (model(**padded, labels=labels, use_cache=False).loss / BATCH).backward()
        spent = (time.process_time() - started) / cpu_s
        if seen % BATCH == 0 or spent >= 1:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, spent / WARM_UP)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
        if spent >= 1:
            whisper.export(out)
            return seen
