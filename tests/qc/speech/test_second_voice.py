from qc.speech.second_voice import flag_overlap


def test_only_a_long_overlap_is_talking_over():
    assert flag_overlap([[0, 5, 0], [4.5, 9, 1]]) is None
    evidence = flag_overlap([[0, 9, 0], [1, 1.5, 1], [4, 6, 1]]).evidence
    assert (evidence["start_s"], evidence["end_s"], evidence["seconds"]) == (4, 6, 2.5)
