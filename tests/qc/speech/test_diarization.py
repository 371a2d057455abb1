import numpy as np

from qc.speech.diarization import find_turns


def test_turns_join_across_stretches_and_may_overlap():
    talking, quiet = np.ones(100), np.zeros(100)
    stretches = [(0, {7: talking}), (100, {7: talking, 2: talking}), (200, {2: talking, 7: quiet})]
    assert find_turns(iter(stretches)) == [[0, 2, 0], [1, 3, 1]]
