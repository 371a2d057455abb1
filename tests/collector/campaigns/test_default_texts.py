import subprocess

import pytest
from django.utils import translation

from collector.campaigns import default_texts
from collector.campaigns.default_texts import translated
from tests.support.english import english_in
from tests.support.needs import program

LAB = "100% Speech (Patna)"
# As the console's form stores it.
CONSENT = default_texts.CONSENT_DRAFT.replace("[Name of the lab]", LAB).replace("\n", "\r\n")


@pytest.mark.parametrize("language", ["hi", "bn"])
def test_the_default_consent_is_translated_around_the_labs_name(language):
    with translation.override(language):
        shown = translated(CONSENT)
    assert LAB in shown
    assert english_in(shown.replace(LAB, "")) == []
    assert shown.count("\n\n") == 3


@pytest.mark.parametrize("language", ["en", "ta"])
def test_without_a_translation_it_is_shown_as_it_was_stored(language):
    with translation.override(language):
        assert translated(CONSENT) == CONSENT


@pytest.mark.parametrize(
    "text",
    [
        CONSENT + " We also share them with our partners.",
        "Read this first.\r\n\r\n" + CONSENT,
        CONSENT.replace("never published", "published"),
        "Play",
        "May",
        "",
    ],
)
def test_what_a_coordinator_wrote_or_changed_is_never_replaced(text):
    with translation.override("hi"):
        assert translated(text) == text


def test_a_labs_own_catalogue_translates_its_own_texts(settings, tmp_path):
    (folder := tmp_path / "hi" / "LC_MESSAGES").mkdir(parents=True)
    entries = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    entries += 'msgid "Play"\nmsgstr "नाटक"\n'
    command = [program("msgfmt"), "-o", folder / "django.mo", "-"]
    subprocess.run(command, input=entries.encode(), check=True)
    settings.OWN_LOCALE_DIR = str(tmp_path)
    for language, shown in [("hi", "नाटक"), ("bn", "Play")]:
        with translation.override(language):
            assert [translated("Play"), translated("")] == [shown, ""]
