"""Lists the layouts that an archive can have.

Each is a module. Its `write` yields the audio files and fills the tables, its `LABEL` goes in the
form, and its `USE` goes in the datasheet.
"""

from collector.releases.layouts import (
    commonvoice,
    huggingface,
    kaldi,
    lhotse,
    nemo,
    parquet,
    sstt,
    turns,
    wav,
)

LAYOUTS = {
    "wav": wav,
    "huggingface": huggingface,
    "parquet": parquet,
    "kaldi": kaldi,
    "nemo": nemo,
    "lhotse": lhotse,
    "commonvoice": commonvoice,
    "sstt": sstt,
    "turns": turns,
}
