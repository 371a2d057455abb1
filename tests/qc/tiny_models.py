"""Miniature transformers models with random weights. Call `train_extra` first."""

import json

LANGUAGES = ["en", "hi", "bn"]


def write_wav2vec2(folder, vocabulary, always=None):
    """With a vocabulary for each language it is MMS, whose adapters write the letter `always`."""
    import torch
    import transformers
    from safetensors.torch import save_file

    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    first = {"target_lang": next(iter(vocabulary))} if always else {}
    tokenizer = transformers.Wav2Vec2CTCTokenizer(folder / "vocab.json", **first)
    tokenizer.save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    config = transformers.Wav2Vec2Config(
        **{"vocab_size": tokenizer.vocab_size, "hidden_size": 16, "intermediate_size": 16},
        **{"num_hidden_layers": 1, "num_attention_heads": 1, "conv_dim": [4] * 7},
        **{"do_stable_layer_norm": True, "adapter_attn_dim": 2 if always else None},
    )
    model = transformers.Wav2Vec2ForCTC(config)
    model.save_pretrained(folder)
    for code, letter in (always or {}).items():
        head = {"lm_head.weight": torch.zeros(len(vocabulary[code]), 16)}
        head["lm_head.bias"] = 9 * torch.eye(len(vocabulary[code]))[vocabulary[code][letter]]
        save_file(model._get_adapters() | head, folder / f"adapter.{code}.safetensors")
    return folder


def write_whisper(folder):
    """It has a token for each byte, and as many tokens as tell CTranslate2 it is multilingual."""
    import torch
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    torch.manual_seed(0)
    special = ["endoftext", "startoftranscript", *LANGUAGES, "translate", "transcribe"]
    special = [f"<|{name}|>" for name in (*special, "startoflm", "startofprev", "nospeech")]
    special.append("<|notimestamps|>")
    ids = {token: n for n, token in enumerate([*sorted(ByteLevel.alphabet()), "", *special])}
    tokenizer = transformers.WhisperTokenizer(ids, [], extra_special_tokens=special)
    features = transformers.WhisperFeatureExtractor()
    transformers.WhisperProcessor(features, tokenizer).save_pretrained(folder)
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 32}
    marks = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], ids["<|endoftext|>"])
    marks["decoder_start_token_id"] = ids["<|startoftranscript|>"]
    config = transformers.WhisperConfig(
        **{f"{side}coder_{name}": size for side in ("en", "de") for name, size in sizes.items()},
        **{"d_model": 16, "max_target_positions": 448, "dropout": 0.1, **marks},
    )
    model = transformers.WhisperForConditionalGeneration(config)
    model.generation_config = transformers.GenerationConfig(
        lang_to_id={f"<|{code}|>": ids[f"<|{code}|>"] for code in LANGUAGES},
        task_to_id={"transcribe": ids["<|transcribe|>"]},
        no_timestamps_token_id=ids["<|notimestamps|>"],
        is_multilingual=True,
        **marks,
    )
    model.save_pretrained(folder)
    return folder
