import pytest

from qc.speech.same_words import recited, same_words, same_words_among

SCRIPT = (
    "A woman in a green sari is weighing ripe tomatoes while two boys carry heavy sacks of onions "
    "to a blue truck parked beside the temple."
)
OWN_WORDS = (
    "A woman in a green sari is selling vegetables, and there is a blue truck parked near her, "
    "where two boys carry heavy bags."
)
HINDI = "हरी साड़ी वाली औरत पके टमाटर तौल रही है और दो लड़के प्याज़ की भारी बोरियाँ नीले ट्रक तक ले जाते हैं"
OPENING = "Okay, so in this picture I can see that there is a"


def test_a_script_is_noted_through_errors_and_quoted_from_the_later_take():
    heard = SCRIPT.replace("sari", "sorry").replace("tomatoes", "TOMATOES")
    finding = same_words(heard, {"a": OWN_WORDS, "b": SCRIPT}, "en")
    assert (finding.name, finding.holds, finding.evidence["of"]) == ("same_words", False, "b")
    assert finding.evidence["share"] == 0.96
    assert finding.evidence["phrase"].startswith("is weighing ripe TOMATOES")


@pytest.mark.parametrize(
    ("text", "earlier"),
    [
        ("", ""),
        (OWN_WORDS, SCRIPT),
        (f"{OPENING} dog.", f"{OPENING} dog."),
        (f"{SCRIPT} {HINDI} {HINDI}", SCRIPT),
    ],
)
def test_shared_phrases_are_not_noted(text, earlier):
    assert same_words(text, {"a": earlier}, "en") is None


def test_reading_the_question_aloud_is_not_noted():
    assert same_words(f"{SCRIPT} Yes.", {"a": f"{SCRIPT} No."}, "en", question=SCRIPT) is None


def test_only_drafts_in_the_languages_script_count():
    assert same_words(HINDI, {"a": HINDI}, "hi")
    assert same_words(HINDI, {"a": HINDI}, "pa") is None


def test_captions_are_recited_in_any_order():
    first, second = SCRIPT.split(" while ")
    assert recited(f"{second} {first}", [first, second], "en").evidence["reason"] == "captions"
    assert recited(OWN_WORDS, [first, second], "en") is None
    assert recited(SCRIPT, [], "en") is None


def test_among_files_only_another_known_voice_is_noted():
    takes = [(SCRIPT, 0), (SCRIPT, 0), (OWN_WORDS, 1), (SCRIPT, None), *[(SCRIPT, 2)] * 4]
    found = same_words_among([(text, voice, "en") for text, voice in takes])
    assert [each and each.evidence["of"] for each in found] == [None] * 4 + ["0"] * 4
