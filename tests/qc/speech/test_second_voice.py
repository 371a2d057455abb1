import numpy as np
import pytest

from qc.speech.second_voice import flag_overlap

ALL_NEAR = np.ones(1_200, bool)


def test_only_a_long_overlap_is_talking_over():
    assert flag_overlap([[0, 5, 0], [4.5, 9, 1]], ALL_NEAR) is None
    evidence = flag_overlap([[0, 9, 0], [1, 1.5, 1], [4, 6, 1], [10, 12, 1]], ALL_NEAR).evidence
    assert (evidence["start_s"], evidence["end_s"], evidence["seconds"]) == (4, 6, 2.5)


@pytest.mark.parametrize(("near_until_s", "noted"), [(12, True), (8, False), (6, False)])
def test_an_overlap_counts_only_if_the_other_voice_is_near_when_alone(near_until_s, noted):
    near = np.arange(1_200) < 100 * near_until_s
    assert bool(flag_overlap([[0, 6, 0], [3, 12, 1]], near)) == noted


def test_a_voice_that_is_never_heard_alone_is_not_noted():
    assert flag_overlap([[0, 9, 0], [2, 7, 1]], ALL_NEAR) is None
