"""Embed English sentences by their meaning, with all-MiniLM-L6-v2 (Apache-2.0, 23 MB)."""

from functools import cache, lru_cache

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from qc.audio.samples import Floats
from qc.hub import FetchProgress, OnHub
from qc.onnx_session import open_session
from qc.speech.similarity import unit
from qc.weights import ModelFile, fetch, models_dir

NAME = "Xenova/all-MiniLM-L6-v2"  # the int8 ONNX export of sentence-transformers' model
COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL = ModelFile(
    "all-MiniLM-L6-v2.onnx",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    OnHub(NAME, COMMIT, "onnx/model_quantized.onnx"),
)
TOKENIZER = ModelFile(
    "all-MiniLM-L6-v2.tokenizer.json",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    OnHub(NAME, COMMIT, "tokenizer.json"),
)


def prepare(progress: FetchProgress | None = None) -> None:
    for file in (MODEL, TOKENIZER):
        fetch(file, progress)


def is_ready() -> bool:
    return all((models_dir() / file.name).is_file() for file in (MODEL, TOKENIZER))


@lru_cache(maxsize=8192)  # a pool's captions come up again and again
def embed(sentence: str) -> Floats:
    """Return the sentence's vector, of unit length.

    Sentences go one at a time: in a batch, int8 scales would depend on the neighbours.
    """
    tokenizer, session = _load()
    ids = np.array([tokenizer.encode(sentence).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return unit(session.run(None, inputs)[0][0].mean(axis=0))


@cache
def _load() -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    tokenizer = Tokenizer.from_file(str(fetch(TOKENIZER)))
    tokenizer.no_padding()
    return tokenizer, open_session(fetch(MODEL))
