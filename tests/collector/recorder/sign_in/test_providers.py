"""allauth's own flow, from redirect to profile, against a stand-in provider."""

import re
import uuid

import pytest
import requests

from tests.support.authenticator import code_for
from tests.support.clips import speech
from tests.support.factories import PASSWORD
from tests.support.provider import CLIENT_ID, Provider
from tests.support.server import Server
from tests.support.web_client import Browser, id_of

both = pytest.mark.parametrize("name", ["google", "facebook"])


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with Provider(tmp_path_factory.mktemp("provider")) as running:
        yield running


@pytest.fixture(scope="module")
def site(provider, tmp_path_factory, vad, demo_folder):
    unstarted = Server(tmp_path_factory.mktemp("site"), **provider.environment)
    with unstarted.starting_from(demo_folder) as running:
        yield running
    assert "Traceback" not in running.log
    assert "@example.org" not in running.log


@pytest.fixture(autouse=True)
def person(provider):
    number = str(uuid.uuid4().int)[:18]
    provider.person = {"id": number, "name": "Test Person", "email": f"{number}@example.org"}
    return provider.person


def signed_in_guest(site, name):
    browser = Browser(site)
    phone = browser.as_guest()
    browser.sign_in_with(name)
    browser.say_it_is_me()
    return browser, phone


@pytest.mark.parametrize(("name", "takes"), [("google", (1, 2)), ("facebook", (3, 4))])
def test_takes_from_two_browsers_both_survive_signing_in(site, name, takes):
    first, second = Browser(site), Browser(site)
    phones = [first.as_guest(), second.as_guest()]
    stimuli = [stimulus["id"] for stimulus in phones[0].get("stimuli")]
    for phone, take, stimulus in zip(phones, takes, stimuli, strict=False):
        assert phone.put(speech(take), stimulus).status_code == 201
    earned = [phone.settled()["credited_s"] for phone in phones]
    assert min(earned) > 1

    assert "Whose recordings are these?" in first.sign_in_with(name).text
    assert first.speakers() == []
    assert first.say_it_is_me().url == f"{site.url}/c/demo/"
    assert first.progress(id_of(phones[0]))["credited_s"] == earned[0]

    second.sign_in_with(name)
    assert second.speakers() == [id_of(phones[0])]
    second.say_it_is_me()
    for browser in (first, second):
        progress = browser.progress(id_of(phones[0]))
        assert (progress["recordings"], progress["credited_s"]) == (2, pytest.approx(sum(earned)))


@both
def test_identity_follows_the_id_when_the_address_changes(site, person, name):
    _, phone = signed_in_guest(site, name)
    old_address, person["email"] = person["email"], f"new-{person['email']}"
    later = Browser(site)
    assert later.sign_in_with(name).url == f"{site.url}/c/demo/"
    assert later.speakers() == [id_of(phone)]

    person.update(id=f"9{person['id']}", email=old_address)
    next_owner = Browser(site)
    next_owner.sign_in_with(name)
    assert next_owner.speakers() == []


@both
def test_no_address_is_needed(site, person, name):
    del person["email"]
    browser, phone = signed_in_guest(site, name)
    assert browser.speakers() == [id_of(phone)]


@both
def test_an_address_that_has_an_account_neither_opens_it_nor_blocks_the_way(site, person, name):
    owner = Browser(site)
    phone = owner.as_guest()
    owner.open("/accounts/signup/")
    owner.submit("", email=person["email"], password1=PASSWORD)
    owner.say_it_is_me()

    newcomer = Browser(site)
    own_phone = newcomer.as_guest()
    assert "also has an account with a password" in newcomer.sign_in_with(name).text
    newcomer.say_it_is_me()
    assert (newcomer.speakers(), owner.speakers()) == ([id_of(own_phone)], [id_of(phone)])


@both
@pytest.mark.parametrize("outcome", ["Cancel", "Allow"])
def test_cancelling_or_failing_leaves_the_guest_as_they_were(site, provider, name, outcome):
    browser = Browser(site)
    phone = browser.as_guest()
    browser.go_to_provider(name)
    provider.codes.clear()  # So that the exchange fails.
    assert "You were not signed in" in browser.follow(outcome).text
    assert browser.follow("Not now").url == f"{site.url}/c/demo/"
    assert browser.speakers() == [id_of(phone)]


def test_a_provider_cannot_be_connected_to_a_guest(site, person):
    browser = Browser(site)
    browser.as_guest()
    browser.open("/accounts/login/")
    browser.submit("/accounts/google/login/?process=connect")
    browser.follow("Allow")
    assert site.sql("SELECT 1 FROM socialaccount_socialaccount WHERE uid = ?", person["id"]) == []


@both
def test_an_app_signs_in_with_the_providers_token(site, provider, person, name):
    def sign_in(**token):
        body = {"provider": name, "process": "login", "token": {"client_id": CLIENT_ID, **token}}
        return requests.post(f"{site.url}/api/auth/app/v1/auth/provider/token", json=body)

    _, phone = signed_in_guest(site, name)
    if name == "google":
        refused = sign_in(id_token=provider.id_token(person, audience="another-app"))
        accepted = sign_in(id_token=provider.id_token(person))
    else:
        refused = sign_in(access_token="made-up")
        accepted = sign_in(access_token=provider.access_token(person))
    assert (refused.status_code, accepted.status_code) == (400, 200)
    bearer = {"Authorization": f"Bearer {accepted.json()['meta']['access_token']}"}
    assert requests.get(f"{phone.url}/progress", headers=bearer).status_code == 200


@both
def test_a_provider_is_no_way_round_two_factor_sign_in(site, name):
    owner, phone = signed_in_guest(site, name)
    key = re.search(r'id="key">(\w+)', owner.open("/accounts/2fa/totp/activate/").text)[1]
    owner.submit("", code=code_for(key))

    later = Browser(site)
    assert "Type your code" in later.sign_in_with(name).text
    assert later.http.get(f"{phone.url}/progress").status_code == 401
    later.submit("", code=code_for(key))
    assert later.speakers() == [id_of(phone)]
