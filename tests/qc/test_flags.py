import pytest

from qc import flags


def test_names_are_distinct_and_fit_their_column():
    assert len(flags.BY_NAME) == len(flags.TABLE)
    assert max(map(len, flags.BY_NAME)) <= 20


def test_every_deep_flag_has_the_switch_without_which_it_is_never_stored():
    unswitched = set(flags.raised_by(flags.Stage.DEEP)) - flags.DEEP_CHECKS.keys()
    assert unswitched == {"captions_misfit"}  # It runs wherever there are captions.


def test_every_stored_flag_can_be_explained():
    assert [name for name in flags.ON_RECORDINGS if not flags.BY_NAME[name].explanation] == []


def test_gender_never_holds_pay_and_is_not_shown_to_the_speaker():
    assert "gender_mismatch" not in flags.HOLD_PAY
    assert "gender_mismatch" in flags.HIDDEN_FROM_SPEAKER


def test_advice_on_a_hold_comes_before_advice_on_the_sound():
    order = list(flags.ADVICE)
    assert order.index("late") < order.index("too_short") < order.index("duplicate")
    assert order.index("duplicate") < order.index("mostly_silent") < order.index("clipped")


@pytest.mark.parametrize(
    ("name", "evidence", "sentence"),
    [
        ("too_short", {"voiced_s": 0.44, "limit": 1.0}, "0.4 s of speech; at least 1 s is needed."),
        ("unreadable", {"reason": "A {brace} stays."}, "A {brace} stays."),
        ("repetitive", {"where": "within", "phrase": "a", "times": 9}, "“a” is said 9 times."),
        ("noisy", {"level": 3}, "level: 3"),
        ("of_a_later_version", {"score": 2}, "score: 2"),
    ],
)
def test_evidence_becomes_a_sentence(name, evidence, sentence):
    assert flags.explain(name, evidence) == sentence
