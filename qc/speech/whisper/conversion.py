"""Convert a Hugging Face Whisper to an int8 CTranslate2 one, with no PyTorch."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from qc.speech.whisper.download import weight_files

Weights = dict[str, NDArray[np.float16]]


def convert(source: Path, target: Path, progress: Callable[[], None]) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "whisper":
        raise ValueError("config.json does not describe a Whisper model")
    weights = _read(source, progress)
    spec = _specs().WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "model.encoder")
    _fill(spec.encoder.conv1, weights, "model.encoder.conv1")
    _fill(spec.encoder.conv2, weights, "model.encoder.conv2")
    _fill_stack(spec.decoder, weights, "model.decoder")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", spec.decoder.embeddings.weight)

    tokens = _vocabulary(source, config["vocab_size"])
    spec.register_vocabulary(tokens)
    first, last = tokens.index("<|startoftranscript|>"), tokens.index("<|translate|>")
    spec.config.lang_ids = list(range(first + 1, last))
    spec.config.suppress_ids = spec.config.suppress_ids_begin = spec.config.alignment_heads = []
    spec.validate()
    spec.optimize("int8_float32")
    progress()
    spec.save(str(target))


def _specs() -> Any:
    """Import CTranslate2's specs, which would load PyTorch wherever it is installed."""
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]  # None fails its import
    try:
        from ctranslate2 import specs
    finally:
        if sys.modules["torch"] is None:
            del sys.modules["torch"]
    return specs


def _read(source: Path, progress: Callable[[], None]) -> Weights:
    weights = {}
    for file in weight_files(source):
        with safe_open(source / file, "numpy") as tensors:
            names = tensors.keys()
        for name in names:
            # Opened anew for each, and kept at half precision, or the file is twice in memory.
            with safe_open(source / file, "numpy") as tensors:
                weights[name] = tensors.get_tensor(name).astype(np.float16)
            progress()
    return weights


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    stack.position_encodings.encodings = weights.pop(f"{name}.embed_positions.weight")
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for number, layer in enumerate(stack.layer):
        at = f"{name}.layers.{number}"
        _fill_attention(layer.self_attention, weights, f"{at}.self_attn", ["qkv"])
        if hasattr(layer, "attention"):
            _fill_attention(layer.attention, weights, f"{at}.encoder_attn", ["q", "kv"])
        _fill(layer.ffn.linear_0, weights, f"{at}.fc1")
        _fill(layer.ffn.linear_1, weights, f"{at}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")


def _fill_attention(attention: Any, weights: Weights, name: str, fused: list[str]) -> None:
    weights[f"{name}.k_proj.bias"] = np.zeros_like(weights[f"{name}.q_proj.bias"])  # keys have none
    for linear, parts in zip(attention.linear, [*fused, ["out"]], strict=True):
        _fill(linear, weights, *(f"{name}.{part}_proj" for part in parts))
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")


def _fill(layer: Any, weights: Weights, *names: str) -> None:
    layer.weight = np.concatenate([weights.pop(f"{name}.weight") for name in names])
    layer.bias = np.concatenate([weights.pop(f"{name}.bias") for name in names])


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights.pop(f"{name}.weight"), weights.pop(f"{name}.bias")


def _vocabulary(source: Path, size: int) -> list[str]:
    if (source / "tokenizer.json").is_file():
        tokenizer = json.loads((source / "tokenizer.json").read_bytes())
        ids = tokenizer["model"]["vocab"]
        ids |= {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    else:
        ids = json.loads((source / "vocab.json").read_bytes())
        ids |= json.loads((source / "added_tokens.json").read_bytes())
    tokens = sorted(ids, key=ids.get)[:size]
    # Older tokenizers leave out the timestamps, which come last.
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]
