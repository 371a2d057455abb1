import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.transcripts import documents
from collector.transcripts.masking import Mask
from tests.support.transcripts import document, segment


def marked(before="my name is", name="Mina Das", after="and I see a dog"):
    return document(
        segment(0, 0, 1000, before),
        segment(1, 1000, 2000, name, personal=True),
        segment(2, 2000, 4000, after),
    )


@pytest.mark.parametrize("name", ["Mina Das", ""])
@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("My name is Mina Das, and I see a dog.", "My name is [personal] and I see a dog."),
        ("my name is meena dass and I see a fog", "my name is [personal] and I see a fog"),
        ("my name his meena end I see a dog", "my name [personal] I see a dog"),
        ("my name and meena see a dog", "my name and [personal] see a dog"),
        ("मेरा नाम मीना दास है", "[personal]"),
        ("my  name is and I see", "my  name is and I see"),
        ("", ""),
    ],
)
def test_a_text_loses_the_marked_words_however_it_spells_them(name, text, masked):
    assert Mask(marked(name=name)).text(text) == masked


def test_a_piece_near_a_mark_keeps_only_the_words_that_a_person_left_unmarked():
    pieces = [[0, 2.5, "meena my name is and I", "0"], [2.5, 4, "see a fog Das", "1"]]
    assert Mask(marked()).pieces(pieces) == [
        [0, 2.5, "[personal] my name is and I", "0"],
        [2.5, 4, "see a fog [personal]", "1"],
    ]


def test_a_remark_loses_the_words_that_are_said_only_in_a_mark():
    mask = Mask(marked(name="a Mina"))
    assert mask.remark("Mark “mina”\nas a name") == "Mark [personal]\nas a name"


WORDS = st.lists(st.sampled_from(["a", "the", "dog", "runs"]), max_size=6).map(" ".join)


@given(WORDS, WORDS, WORDS)
def test_masking_the_documents_own_text_gives_what_a_release_reads(before, inside, after):
    doc = marked(before, f"Mina {inside} Das", after)
    assert Mask(doc).pieces(documents.pieces(doc)) == documents.pieces(doc)
    once = Mask(doc).text(f"{before} meena {inside} dass {after}")
    assert "meena" not in once
    assert "dass" not in once
    assert [it for it in once.split() if it != "[personal]"] == f"{before} {after}".split()
