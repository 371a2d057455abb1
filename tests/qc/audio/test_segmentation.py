from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qc.audio.segmentation import segments
from qc.rules import Rules


@pytest.mark.parametrize(
    ("speech", "duration_s", "cuts"),
    [
        ([[0, 20], [25, 60]], 60, []),
        ([[5, 30], [32, 50], [51, 65]], 70, [31]),
        ([[0, 19], [21, 26], [28, 33], [35, 70]], 70, [20, 34]),
        ([[0, 20], [20.4, 45], [46, 90]], 90, [45.5]),
        ([[0, 100]], 100, [50]),
        ([], 130, [32.5, 65, 97.5]),
    ],
    ids=["a minute", "long pauses only", "first of two", "longest pause", "no pause", "no speech"],
)
def test_where_the_cuts_fall(speech, duration_s, cuts):
    assert segments(speech, duration_s, Rules()) == list(pairwise([0, *cuts, duration_s]))


@given(st.lists(st.integers(1, 400) | st.integers(1, 9_000), min_size=1, max_size=80))
def test_pieces_tile_the_recording_and_none_is_over_a_minute(centiseconds):
    *edges, duration_s = (total / 100 for total in accumulate(centiseconds))
    pieces = segments(list(zip(edges[::2], edges[1::2], strict=False)), duration_s, Rules())
    assert (pieces[0][0], pieces[-1][1]) == (0, duration_s)
    assert all(before[1] == after[0] for before, after in pairwise(pieces))
    assert all(0 < end - start <= 60 for start, end in pieces)
