"""Once two-factor sign-in is on, no way in works without a code."""

import re

import pytest
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from click.testing import CliRunner
from django.test import Client
from rest_framework.test import APIClient

from accounts import tokens
from accounts.models import User
from collector.campaigns import access, invitations
from collector.cli.main import main
from collector.payouts.payees import pay_path
from tests.support.authenticator import code_for
from tests.support.factories import PASSWORD, App, make_staff

EMAIL, ASK, AUTH = "staff@example.org", "/accounts/2fa/authenticate/", "/api/auth/app/v1"
STAFF_API = "/api/v1/campaigns/trial/roles"


def turn_on(client):
    page = client.get("/accounts/2fa/totp/activate/", follow=True)
    if "Confirm that it is you" in page.text:
        page = client.post(page.redirect_chain[-1][0], {"password": PASSWORD}, follow=True)
    key = re.search(r'id="key">(\w+)', page.text)[1]
    client.post("/accounts/2fa/totp/activate/", {"code": code_for(key)})
    return key


def with_password(client=None):
    client = client or Client()
    client.post("/accounts/login/", {"login": EMAIL, "password": PASSWORD})
    return client


def is_in(client):
    return client.get(STAFF_API).status_code == 200


def holding(token):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")


@pytest.fixture
def staff(campaign):
    return make_staff(campaign, "coordinator", EMAIL)


@pytest.fixture
def key(staff):
    return turn_on(with_password())


@pytest.mark.long
def test_a_code_is_needed_and_works_once(key):
    first, second, code = with_password(), with_password(), code_for(key)
    assert not is_in(first)
    first.post(ASK, {"code": code})
    assert "has been used" in second.post(ASK, {"code": code}).text
    assert (is_in(first), is_in(second)) == (True, False)


def test_guessing_stops_though_the_password_is_given_again(key):
    for _ in range(5):
        with_password().post(ASK, {"code": "wrong"})
    assert "Too many" in with_password().post(ASK, {"code": code_for(key)}).text


@pytest.mark.django_db(transaction=True)  # allauth announces it only once it has committed.
def test_turning_it_on_ends_every_other_sign_in(staff):
    here, there, app = with_password(), with_password(), holding(tokens.issue(staff, "account"))
    assert all(map(is_in, (here, there, app)))
    turn_on(here)
    assert [is_in(client) for client in (here, there, app)] == [True, False, False]


def test_a_password_reset_still_asks(key, settings, mailoutbox, client):
    settings.SENDS_MAIL = True
    client.post("/accounts/password/reset/", {"email": EMAIL})
    link = re.search(r"http\S+", mailoutbox[0].body)[0]
    assert client.post(client.get(link).url, {"password1": "another long password"}).url == ASK
    assert not is_in(client)
    client.post(ASK, {"code": code_for(key)})
    assert is_in(client)


@pytest.mark.parametrize("way", ["login", "password/reset"])
def test_an_app_gets_no_token_before_the_code(key, way, settings, mailoutbox):
    settings.SENDS_MAIL, app = True, APIClient()
    app.post(f"{AUTH}/auth/password/request", {"email": EMAIL}, format="json")
    reset_key = re.search(r"/key/(\S+)/", mailoutbox[0].body)[1]
    fields = {"email": EMAIL, "password": PASSWORD, "key": reset_key}
    half = app.post(f"{AUTH}/auth/{way}", fields, format="json")
    assert (half.status_code, "access_token" in half.json()["meta"]) == (401, False)
    session = half.json()["meta"]["session_token"]
    app.cookies["sessionid"] = session
    assert not is_in(app)
    app.credentials(HTTP_X_SESSION_TOKEN=session)
    done = app.post(f"{AUTH}/auth/2fa/authenticate", {"code": code_for(key)}, format="json")
    assert is_in(holding(done.json()["meta"]["access_token"]))


def test_links_and_a_guests_secrets_do_not_lead_in(campaign, staff, key):
    guest, browser = App(campaign), Client()
    code = access.new_code(guest.speaker)
    recovered = Client().post("/api/v1/recover", {"code": code}, "application/json").json()
    browser.force_login(guest.speaker.user)
    assert with_password(browser).get("/accounts/adopt/").url.startswith("/accounts/login/")
    assert browser.get(f"{guest.url}/progress").status_code == 200
    assert "Whose recordings" in browser.post(ASK, {"code": code_for(key)}, follow=True).text
    browser.post("/accounts/adopt/", {guest.id: "me"})
    assert guest.speaker.user == staff

    for token in (guest.token, recovered["token"], tokens.issue(staff)):
        client = holding(token)
        assert client.post("/api/v1/session").status_code == 204
        assert not is_in(client)
        client.credentials()
        assert not is_in(client)
    invitations.invite(campaign, staff, invitations.validate_invitee("Invited", "coordinator"))
    invitation = f"/invitation/{invitations.key_of(campaign.invitations.get())}/"
    for link in (pay_path(guest.speaker), invitation):
        client = with_password()
        assert client.get(link).status_code == 200
        client.post(link)
        assert not is_in(client)


def test_secrets_are_sealed_with_the_servers_key(key, settings):
    assert key not in str(list(Authenticator.objects.values()))
    settings.SECRET_KEY = "another key"
    assert "secret key has changed" in with_password().post(ASK, {"code": code_for(key)}).text


def test_an_operator_switches_it_off_for_one_account(staff, key, monkeypatch):
    monkeypatch.setattr("collector.cli.accounts.open_database", lambda: None)
    namesake, elsewhere, lost_phone = User.objects.create_user(None), Client(), with_password()
    SocialAccount.objects.create(user=namesake, provider="google", extra_data={"email": EMAIL})
    elsewhere.force_login(namesake)
    turn_on(elsewhere)
    lost_phone.post(ASK, {"code": code_for(key)})

    def run(*arguments):
        return CliRunner().invoke(main, ["accounts", "two-factor-off", *arguments]).output

    assert "No such account" in run("nobody@example.org")
    assert f"{staff.pk} (password), {namesake.pk} (provider)" in run(EMAIL.upper())
    assert is_in(lost_phone)
    assert "is off" in run(EMAIL, "--id", str(staff.pk))
    assert (is_in(lost_phone), is_in(with_password())) == (False, True)
    assert {each.user for each in Authenticator.objects.all()} == {namesake}
