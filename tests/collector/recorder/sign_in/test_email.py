import re
import smtplib

import pytest
from django.core.cache import cache
from django.test import Client

from accounts.models import User
from tests.support.factories import PASSWORD, make_staff

EMAIL, LOGIN, RESET = "one@example.org", "/accounts/login/", "/accounts/password/reset/"


@pytest.fixture
def account(campaign):
    return make_staff(campaign, "coordinator", EMAIL)


def sign_in(client, email=EMAIL, password=PASSWORD, **fields):
    return client.post(LOGIN, {"login": email, "password": password, **fields})


def test_providers_appear_only_when_configured(client, db):
    assert "Continue with" not in client.get(LOGIN).text
    assert client.post("/accounts/google/login/").status_code == 404


def test_a_guest_sees_the_page_and_stays_a_guest_after_failing(client, app, account):
    client.force_login(app.speaker.user)
    page = client.get("/console/", follow=True)
    assert 'href="/">Not now' in page.text
    assert "is not right" in sign_in(client, password="wrong").text
    again = client.post("/accounts/signup/", {"email": EMAIL.upper(), "password1": PASSWORD})
    assert "already has an account" in again.text
    assert client.get(f"{app.url}/progress").status_code == 200


@pytest.mark.parametrize("page", ["password/set", "email", "3rdparty", "adopt"])
def test_a_guest_cannot_manage_an_account(client, app, page):
    client.force_login(app.speaker.user)
    assert client.get(f"/accounts/{page}/").url.startswith(LOGIN)


@pytest.mark.parametrize("to", ["https://example.org/", "//example.org", "http://localhost:9/"])
def test_next_stays_on_this_site(client, account, to):
    assert 'href="/">Not now' in client.get(LOGIN, {"next": to}).text
    assert sign_in(client, next=to).url == "/console/"
    assert client.get("/accounts/adopt/", {"next": to}).url == "/"


@pytest.mark.long
def test_a_hall_signs_up_and_in_from_one_address(db):
    emails = [f"seat{number}@example.org" for number in range(300)]
    client = Client()
    for email in emails:
        made = client.post("/accounts/signup/", {"email": email, "password1": PASSWORD})
        client.cookies.clear()
        assert (made.status_code, sign_in(client, email).status_code) == (302, 302)
        client.cookies.clear()
    assert User.objects.count() == 300


def test_guessing_one_password_stops_and_spares_everyone_else(client, campaign, account):
    for number in range(5):
        sign_in(Client(REMOTE_ADDR=f"10.0.0.{number}"), password="wrong")
    for number in range(320):  # More counters than Django's cache holds by default.
        cache.set(f"counter-{number}", [])
    assert "Too many wrong tries" in sign_in(client).text
    assert sign_in(client, make_staff(campaign, "reviewer").email).status_code == 302


def test_without_mail_the_page_says_whom_to_ask(client, campaign, account, mailoutbox):
    campaign.consent_versions.update(contact="lab@example.org")
    for page in (client.get(RESET), client.post(RESET, {"email": EMAIL})):
        assert (page.status_code, "lab@example.org" in page.text) == (200, True)
    from_app = client.post(
        "/api/auth/app/v1/auth/password/request", {"email": EMAIL}, "application/json"
    )
    assert (from_app.status_code, from_app.json()["errors"][0]["code"]) == (503, "no_mail")
    assert mailoutbox == []


def test_with_mail_a_link_resets_the_password_once(client, settings, app, account, mailoutbox):
    settings.SENDS_MAIL = True
    client.force_login(app.speaker.user)
    assert "No account with" in client.post(RESET, {"email": "nobody@example.org"}).text
    assert "sent you a link" in client.post(RESET, {"email": EMAIL}, follow=True).text
    (mail,) = mailoutbox
    link = re.search(r"http\S+", mail.body).group()

    done = client.post(client.get(link).url, {"password1": "another long password"}, follow=True)

    assert "Whose recordings are these?" in done.text
    assert "no longer works" in Client().get(link).text
    assert sign_in(Client(), password="another long password").status_code == 302


def test_a_broken_mail_server_is_explained(client, settings, account, monkeypatch, caplog):
    def refuse(*_):
        raise smtplib.SMTPRecipientsRefused({EMAIL: (550, b"No")})

    settings.SENDS_MAIL = True
    monkeypatch.setattr("django.core.mail.EmailMessage.send", refuse)
    assert "Ask the organisers" in client.post(RESET, {"email": EMAIL}).text
    assert "SMTPRecipientsRefused" in caplog.text
    assert EMAIL not in caplog.text


def test_an_account_cannot_take_anothers_address(client, campaign, account):
    client.force_login(other := make_staff(campaign, "reviewer"))
    for action in ("action_add", "action_primary"):
        client.post("/accounts/email/", {"email": EMAIL, action: ""})
    assert not other.emailaddress_set.filter(email=EMAIL).exists()
