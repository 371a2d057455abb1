import subprocess

import pytest

from tests.support.factories import make_staff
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


def test_the_page_that_a_phone_keeps_is_the_same_for_everyone(client, campaign, app):
    strangers = client.get("/c/trial/").text
    for user in (app.speaker.user, make_staff(campaign, "coordinator")):
        client.force_login(user)
        assert client.get("/c/trial/").text.replace(' data-user="true"', "") == strangers
