"""`make test-loaders` names this file, which `make test` does not collect."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.releases import awkward_corpus, export, source_samples

READER = Path(__file__).with_name("read_with_lhotse.py")


@pytest.mark.parametrize("layout", ["lhotse", "kaldi"])
def test_lhotse_reads_the_sources_audio_and_text(campaign, out, layout):
    made = awkward_corpus(campaign)
    export(campaign, out, layout)
    printed = subprocess.check_output([os.environ["LOADERS_PYTHON"], READER, layout], cwd=out)
    rows = [json.loads(line) for line in printed.splitlines()]
    assert len(rows) == len(made)
    for clip, text, digest in rows:
        take, source = made[clip.split("-")[1]]
        assert digest == hashlib.sha256(source_samples(take)).hexdigest()
        # A Kaldi table has one line a clip.
        assert text == (" ".join((source or "").split()) if layout == "kaldi" else source)
