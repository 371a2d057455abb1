import pytest
from django.utils import translation

from qc.speech.same_words import same_words
from stimuli.models import Stimulus
from stimuli.starter import install_starter_pool
from stimuli.translations import in_every_language, starter_questions, translated
from tests.support.english import english_in


@pytest.mark.django_db
@pytest.mark.parametrize("language", ["hi", "bn"])
def test_each_stored_starter_question_is_shown_translated_and_stays_english(language):
    questions = install_starter_pool().stimuli.filter(kind="question")
    assert {question.text for question in questions} == set(starter_questions())
    with translation.override(language):
        shown = {question.shown_text for question in questions}
    assert len(shown) == 24
    assert english_in(*shown) == []


@pytest.mark.parametrize("text", ["", "Who is speaking?", "What will a city look like?"])
def test_a_coordinators_question_is_never_replaced(text):
    with translation.override("hi"):
        assert Stimulus(text=text).shown_text == text


def test_two_who_read_out_the_translated_question_have_not_copied_each_other():
    question = starter_questions()[14]
    with translation.override("hi"):
        read_out = translated(question)
    assert same_words(read_out, {"other": read_out}, "hi", question)
    assert not same_words(
        read_out, {"other": read_out}, "hi", in_every_language(question, ["en", "hi"])
    )
