import subprocess

import pytest

from tests.support.messages import LOCALE, gather
from tests.support.needs import program


def test_every_text_is_translated_and_compiled(tmp_path):
    program("xgettext")
    fresh = gather(tmp_path)
    catalogues = sorted(fresh.glob("*/*/*.po"))
    assert len(catalogues) == 4
    for catalogue in catalogues:
        for state in ("--untranslated", "--only-fuzzy"):
            assert subprocess.check_output(["msgattrib", state, catalogue], text=True) == ""
        compiled = [
            (top / catalogue.relative_to(fresh)).with_suffix(".mo") for top in (fresh, LOCALE)
        ]
        ours, committed = (subprocess.check_output(["msgunfmt", each]) for each in compiled)
        assert ours == committed, "Run make messages"


@pytest.mark.parametrize(("language", "word"), [("hi", "मातृभाषा"), ("bn-IN", "মাতৃভাষা")])
def test_the_page_and_the_api_follow_the_phones_language(client, campaign, language, word):
    for path in ("/c/trial/", "/api/v1/campaigns/trial"):
        assert word in client.get(path, headers={"Accept-Language": language}).text
