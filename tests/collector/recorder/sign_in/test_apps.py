"""A native app, signed in through allauth's headless API."""

import pytest
from rest_framework.test import APIClient

from accounts.models import Token
from tests.support.factories import PASSWORD, App

AUTH = "/api/auth/app/v1"


def signed_in(how="login", password=PASSWORD):
    client, fields = APIClient(), {"email": "one@example.org", "password": password}
    meta = client.post(f"{AUTH}/auth/{how}", fields, format="json").json()["meta"]
    client.credentials(
        HTTP_AUTHORIZATION=f"Bearer {meta['access_token']}",
        HTTP_X_SESSION_TOKEN=meta["session_token"],
    )
    return client


def works(client):
    return client.get("/api/v1/campaigns/trial/speakers").status_code == 200


@pytest.fixture
def phone(campaign):
    return signed_in("signup")


def test_the_token_reaches_the_accounts_speakers(campaign, phone):
    assert list(Token.objects.values_list("purpose", flat=True)) == ["account"]
    app = App(campaign, phone)
    assert app.speaker.user.email == "one@example.org"
    assert signed_in().get(f"{app.url}/progress").status_code == 200


def test_signing_out_revokes_only_that_phones_token(phone):
    other = signed_in()
    phone.delete(f"{AUTH}/auth/session")
    assert (works(phone), works(other)) == (False, True)


def test_a_new_password_revokes_every_token(campaign, phone):
    recorder = App(campaign, signed_in()).client
    change = {"current_password": PASSWORD, "new_password": "another long password"}
    phone.post(f"{AUTH}/account/password/change", change, format="json")
    assert (works(phone), works(recorder)) == (False, False)
    assert works(signed_in(password="another long password"))


def test_an_app_asks_about_a_guests_speakers_and_adopts_them(campaign, phone, app):
    own = App(campaign, signed_in(), name="On The Account")
    guest = {"guest_token": app.token}
    assert phone.post("/api/v1/adoptable", guest, format="json").json() == [
        {
            "id": app.id,
            "name": "Test Speaker",
            "campaign": "trial",
            "takes": 0,
            "candidates": [{"id": own.id, "name": "On The Account"}],
        }
    ]
    answers = guest | {"answers": [{"speaker": app.id, "whose": "me"}]}
    for _retry in range(2):
        assert phone.post("/api/v1/adopt", answers, format="json").status_code == 204
    assert (app.speaker.user, app.speaker.merged_into) == (own.speaker.user, own.speaker)


def test_adopting_needs_an_accounts_token_and_that_guests(campaign, phone, app):
    own, stranger = App(campaign, signed_in()), App(campaign)

    def adopt(client, token, **answer):
        body = {"guest_token": token, "answers": [{"speaker": app.id, "whose": "me"} | answer]}
        return client.post("/api/v1/adopt", body, format="json").json()["code"]

    assert adopt(own.client, app.token) == "permission_denied"
    assert adopt(stranger.client, app.token) == "permission_denied"
    assert adopt(phone, own.token) == adopt(phone, "made-up") == "wrong_token"
    assert adopt(phone, stranger.token) == "unknown_speaker"
    assert adopt(phone, app.token, into=stranger.id) == "which_speaker"
    assert app.speaker.user.is_guest
