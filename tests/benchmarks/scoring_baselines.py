"""What a lab would write in place of `batao evaluate`: `python FILE REFERENCE HYPOTHESIS`."""

import json
import sys
from pathlib import Path


def with_jiwer(*paths):
    import jiwer

    steps = jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.RemoveMultipleSpaces()
    said, written = (
        dict(line.split(" ", 1) for line in Path(path).read_text().splitlines()) for path in paths
    )
    clean = jiwer.Compose(steps)
    pair = clean(list(said.values())), clean([written[key] for key in said])
    return {"wer": jiwer.wer(*pair), "cer": jiwer.cer(*pair)}


def with_pyannote(*paths):
    from pyannote.database.util import load_rttm
    from pyannote.metrics.diarization import DiarizationErrorRate

    (truth, guess), metric = map(load_rttm, paths), DiarizationErrorRate()
    for key in truth:
        metric(truth[key], guess[key])
    return {"der": abs(metric)}


if __name__ == "__main__":
    score = with_pyannote if sys.argv[1].endswith(".rttm") else with_jiwer
    print(json.dumps(score(*sys.argv[1:])))
