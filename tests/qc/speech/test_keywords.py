from qc.speech.keywords import keywords


def test_keywords_are_stems_without_stop_words():
    text = "In this picture I can see the man’s dogs running."
    assert keywords(text, "en-IN") == ["man", "dog", "run"]


def test_keywords_keep_vowel_signs():
    assert keywords("किताबें और किताब", "hi") == ["किताब", "किताब"]
    assert keywords("కుక్క నీటిలో", "te") == ["కుక్క", "నీటిలో"]
