"""Run from an export's folder, in lhotse's environment: prints what lhotse finds there."""

import hashlib
import json
import sys

import lhotse
from lhotse.kaldi import load_kaldi_data_dir

if __name__ == "__main__":
    for split in ("train", "dev", "test"):
        if sys.argv[1] == "kaldi":
            recordings, supervisions, _features = load_kaldi_data_dir(f"data/{split}", 16_000)
        else:
            recordings = lhotse.load_manifest(f"recordings_{split}.jsonl.gz")
            supervisions = lhotse.load_manifest(f"supervisions_{split}.jsonl.gz")
        lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
        for cut in lhotse.CutSet.from_manifests(recordings, supervisions).trim_to_supervisions():
            samples = (cut.load_audio()[0] * 32768).round().astype("<i2")
            [said] = cut.supervisions
            print(json.dumps([said.id, said.text, hashlib.sha256(samples.tobytes()).hexdigest()]))
