"""Run in the loaders' environment: prints what `datasets` finds in an export."""

import hashlib
import json
import sys

import datasets

if __name__ == "__main__":
    assert int(datasets.__version__.partition(".")[0]) >= 5
    if sys.argv[1] == "parquet":
        names = datasets.get_dataset_config_names(sys.argv[2])
        loaded = [datasets.load_dataset(sys.argv[2], name) for name in names]
    else:
        loaded = [datasets.load_dataset("audiofolder", data_dir=sys.argv[2])]
    for row in (row for splits in loaded for split in splits.values() for row in split):
        sound = row.pop("audio").get_all_samples()
        samples = (sound.data[0].numpy() * 32768).round().astype("<i2")
        digest = hashlib.sha256(samples.tobytes()).hexdigest()
        print(json.dumps(row | {"digest": digest, "decoded_rate": sound.sample_rate}))
