"""A layout's `write` yields its audio files and fills its tables. `USE` goes in the datasheet."""

from collector.releases.layouts import (
    commonvoice,
    huggingface,
    kaldi,
    lhotse,
    nemo,
    sstt,
    turns,
    wav,
)

LAYOUTS = {
    "wav": wav,
    "huggingface": huggingface,
    "kaldi": kaldi,
    "nemo": nemo,
    "lhotse": lhotse,
    "commonvoice": commonvoice,
    "sstt": sstt,
    "turns": turns,
}
