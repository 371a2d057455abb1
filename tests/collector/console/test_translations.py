"""A lab adds a language to the speaker's pages by filling in a sheet."""

import csv
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from accounts.models import User
from collector.core.translations import catalogues, sheets
from collector.core.translations.models import Translation
from tests.support.factories import make_campaign, make_staff
from tests.support.signed_in import signed_in

TAMIL = {"I agree": "ஒப்புக்கொள்கிறேன்", "Play": "இயக்கு", "Pause": "நிறுத்து"}


@pytest.fixture
def campaign(db):
    yield make_campaign(size=1, languages={"ta": "Tamil", "hi": "Hindi"})
    Translation.objects.all().delete()
    catalogues.reload()


@pytest.fixture
def operator(db):
    return signed_in(User.objects.create(email="operator@example.org", is_superuser=True))


def address(campaign, code):
    language = campaign.languages.get(code=code)
    return f"/console/trial/settings/languages/{language.pk}/translation/"


def upload(client, campaign, texts, code="ta"):
    csv.writer(sheet := io.StringIO()).writerows([("English", "Translation"), *texts.items()])
    file = SimpleUploadedFile("texts.csv", sheet.getvalue().encode())
    return client.post(address(campaign, code), {"sheet": file}, follow=True).text


def recorder(language):
    return Client().get("/c/trial/", headers={"Accept-Language": f"{language}-IN,en;q=0.5"})


def test_an_upload_reaches_the_page_its_scripts_and_the_api_until_it_is_removed(campaign, operator):
    assert recorder("ta")["Content-Language"] == "en"
    texts = TAMIL | {"Please answer “%s”.": '"%s" பதில்', "No such text": "இல்லை"}
    assert "were not used: 1" in upload(operator, campaign, texts)
    page = recorder("ta")
    assert (page["Content-Language"], page.context["catalog"]["Pause"]) == ("ta", TAMIL["Pause"])
    assert all(it in page.text for it in (TAMIL["I agree"], ">தமிழ்</button>", "No, thank you"))
    assert "translated by a machine" not in page.text
    described = Client().get("/api/v1/campaigns/trial").json()
    assert described["languages"][0]["interface"] == "ta"
    assert catalogues.uploaded_texts("ta")["Please answer “%s”."] == "“%s” பதில்"

    operator.post(address(campaign, "ta"), {"remove": ""})
    assert TAMIL["I agree"] not in recorder("ta").text


def test_the_downloaded_sheet_comes_back_with_only_its_corrections(campaign, operator):
    content = b"".join(operator.get(address(campaign, "hi") + "?download").streaming_content)
    book = openpyxl.load_workbook(io.BytesIO(content))
    rows = {row[0].value: row for row in book.active}
    rows["I agree"][1].value, rows[sheets.WARNING][1].value = "मंज़ूर है", None
    book.save(filled := io.BytesIO())
    operator.post(
        address(campaign, "hi"), {"sheet": SimpleUploadedFile("hi.xlsx", filled.getvalue())}
    )
    assert Translation.objects.get().texts == {"I agree": "मंज़ूर है", sheets.WARNING: " "}
    assert "मंज़ूर है" in recorder("hi").text


@pytest.mark.parametrize(
    ("english", "words", "cause"),
    [
        ("I agree", "<script>", "cannot hold"),
        ("I agree", "100%", "cannot hold %"),
        ("Speak in %(language)s", "%(மொழி)s", "needs exactly %(language)s"),
    ],
)
def test_a_text_that_would_break_a_page_is_refused(campaign, operator, english, words, cause):
    assert cause in upload(operator, campaign, TAMIL | {english: words})
    assert not Translation.objects.exists()


def test_only_the_operator_changes_what_every_campaign_shows(campaign):
    upload(signed_in(make_staff(campaign, "coordinator")), campaign, TAMIL)
    assert not Translation.objects.exists()


def test_another_process_sees_a_new_upload(campaign, operator):
    upload(operator, campaign, TAMIL)
    Translation.objects.update(texts={"I agree": "சரி சரி"}, uploaded_at=timezone.now())
    assert "சரி சரி" in recorder("ta").text
