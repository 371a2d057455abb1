import io
import json
import zipfile

import pytest
from django.utils import translation
from rest_framework.test import APIClient

from collector.campaigns import configuration, consent, default_texts
from collector.campaigns.models import Speaker
from collector.privacy import own_data
from collector.privacy.own_data_guide import guide
from tests.collector.console.posts import submit
from tests.support.english import Page, english_in
from tests.support.factories import App, make_staff, measured

DEFAULT = default_texts.CONSENT % {"lab": "बोली"}


@pytest.fixture
def campaign(campaign):
    allowed = {"release_licence": "CC BY 4.0", "allows_voice_comparison": True}
    campaign.consent_versions.update(text=DEFAULT, **allowed)
    campaign.name = "बोली"
    campaign.save()
    return campaign


def join_in(language, campaign):
    return App(campaign, APIClient(headers={"Accept-Language": language}), name="आशा")


def words_of(app):
    return [consent.agreed_words(given) for given in app.speaker.consents.order_by("pk")]


@pytest.mark.parametrize("language", ["en", "hi", "bn"])
def test_the_record_has_the_words_that_the_page_showed(client, campaign, language):
    html = client.get("/c/trial/", headers={"Accept-Language": language}).text
    card = html.partition('<section id="consent"')[2].partition('<div class="card stack">')[2]
    shown = [text for text in Page(card.partition("</ul>")[0]).texts if text.strip()]
    assert len(shown) == 8
    assert words_of(join_in(language, campaign)) == ["\n\n".join(shown)]


def test_the_record_outlasts_a_repeat_in_another_language_and_a_new_version(campaign):
    app = join_in("hi", campaign)
    [first] = words_of(app)
    in_english = {"format": "json", "headers": {"Accept-Language": "en"}}
    app.client.defaults.clear()
    app.client.post(f"{app.url}/consents", {"version": 1}, **in_english)
    configuration.change_consent(campaign, make_staff(campaign, "coordinator"), text="Our own.")
    app.client.post(f"{app.url}/consents", {"version": 2}, **in_english)
    kept, second = words_of(app)
    assert kept == first
    assert second.startswith("Our own.\n\nRecordings may be published")


def test_a_consent_from_before_words_were_kept_has_the_stored_text(campaign):
    app = join_in("hi", campaign)
    app.speaker.consents.update(wording="")
    with translation.override("hi"):
        assert words_of(app) == [DEFAULT]


@pytest.mark.parametrize("language", ["hi", "bn"])
def test_a_speakers_download_opens_with_a_page_in_their_language(campaign, language):
    app = join_in(language, campaign)
    with translation.override(language):
        texts = Page(guide([app.speaker], [measured(app.speaker, 10)])).texts
    assert english_in(*texts) == []
    assert {"आशा", *words_of(app)[0].split("\n\n")} <= set(texts)


def test_a_transcription_server_is_allowed_only_by_a_new_version_that_says_so(client, campaign):
    app = join_in("hi", campaign)
    page = client.get("/c/trial/").text
    assert "outside computer" not in page
    assert "allows_transcription_server" not in page

    client.force_login(make_staff(campaign, "coordinator"))
    form = {"contact": "lab@example.org", "allows_transcription_server": "on"}
    submit(client, "/console/trial/settings/consent/", **form)
    assert "outside computer" in client.get("/c/trial/").text
    assert client.get("/api/v1/campaigns/trial").json()["consent"]["allows_transcription_server"]
    app.client.post(f"{app.url}/consents", {"version": 2}, format="json")
    assert ["बाहरी कंप्यूटर" in words for words in words_of(app)] == [False, True]
    download = own_data.download(app.speaker, Speaker.objects.all())
    archive = zipfile.ZipFile(io.BytesIO(download.getvalue()))
    [profile] = [name for name in archive.namelist() if name.endswith("profile.json")]
    [record] = json.loads(archive.read(profile))
    consents = record["consents"]
    assert [given["allows_transcription_server"] for given in consents] == [False, True]

    submit(client, "/console/trial/settings/consent/", contact="desk@example.org")
    latest = client.get("/api/v1/campaigns/trial").json()["consent"]
    assert (latest["version"], latest["allows_transcription_server"]) == (3, True)
