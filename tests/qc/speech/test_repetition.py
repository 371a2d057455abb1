import pytest

from qc.speech.repetition import repetitive

MARKET = "A woman in a green sari is weighing tomatoes while two boys carry onions to a truck."
OPENING = "Hello, in this picture I can see"


@pytest.mark.parametrize(
    ("text", "language", "phrase"),
    [
        ("The dog is very happy. " * 4, "en", "The dog is very happy"),
        ("hello " * 12, "en", "hello"),
        ("I can see, " * 5, "en", "I can see"),
        ("मेरा नाम सीता है। " * 5, "hi", "मेरा नाम सीता है"),
    ],
)
def test_a_loop_within_a_take(text, language, phrase):
    finding = repetitive(text, [], language)
    assert (finding.name, finding.holds) == ("repetitive", False)
    assert (finding.evidence["where"], finding.evidence["phrase"]) == ("within", phrase)


def test_an_earlier_take_said_again_with_small_changes():
    again = MARKET.replace("sari", "sorry")
    evidence = repetitive(again, ["Children play cricket.", MARKET], "en").evidence
    assert (evidence["where"], evidence["earlier_index"]) == ("earlier", 1)
    assert evidence["phrase"].startswith("is weighing tomatoes")


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"{OPENING} a cat.",
        " ".join(f"{OPENING} a {thing}." for thing in ("cat", "tree", "car")).replace("Hello,", ""),
        "The boy is, the boy is, um, the boy is flying a red kite over the wide field.",
        "A woman in a green sari is waiting for a train with her old father.",
    ],
)
def test_honest_habits_are_not_noted(text):
    assert repetitive(text, ["", f"{OPENING} a dog.", f"{OPENING} {MARKET}"], "en") is None


def test_a_loop_in_another_script_is_the_recognisers():
    assert repetitive("मेरा नाम सीता है। " * 5, [], "ml") is None


def test_a_sentence_that_each_piece_spells_anew():
    pieces = ["वो हमेशा टीचर की शिकायत करती है", "वह हमेसा तीचर कि शिकायत करति हैं"]
    pieces.append("वो हमे सा तीचर की शिकायत करती हे")
    assert repetitive(" ".join(pieces), [], "hi") is None
    assert repetitive(" ".join(pieces), [], "hi", pieces).evidence["times"] == 3


def test_pieces_with_one_frame_and_new_things_are_not_a_loop():
    things = ["एक हरी साड़ी वाली औरत टमाटर तौलती", "दो लड़के ट्रक पर प्याज़ लादते", "नीला आसमान और बादल"]
    pieces = [f"इस तस्वीर में {thing} दिखाई दे रहे हैं" for thing in things]
    assert repetitive(" ".join(pieces), [], "hi", pieces) is None
