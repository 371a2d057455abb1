import pytest

from qc.speech.standard_spelling import by_piece


@pytest.mark.parametrize(
    ("standard_text", "pieces", "expected"),
    [
        ("", ["a", "b"], []),
        ("A.\n", ["a", "b"], ["A.", ""]),
        ("one\ntwo", ["1 2"], ["one two"]),
        ("हम जा रहे हैं", ["हम जा रए", "हैं"], ["हम जा रहे", "हैं"]),
        ("in eighteen fifty he left", ["in 1850", "he left"], ["in eighteen fifty", "he left"]),
        ("well so we left", ["so", "um", "we left"], ["well so", "", "we left"]),
    ],
)
def test_each_piece_gets_its_own_words(standard_text, pieces, expected):
    assert by_piece(standard_text, pieces) == expected
