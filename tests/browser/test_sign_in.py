import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, button, snap
from tests.support.clips import speech
from tests.support.factories import PASSWORD
from tests.support.provider import Provider
from tests.support.server import Phone, Server
from tests.support.web_client import Browser, id_of


@pytest.fixture(scope="module")
def site(tmp_path_factory, vad, demo_folder):
    folder = tmp_path_factory.mktemp("site")
    with (
        Provider(folder) as provider,
        Server(folder, **provider.environment).starting_from(demo_folder) as running,
    ):
        provider.person = {"id": "1", "name": "Test Person", "email": "one@example.org"}
        yield running


@pytest.fixture
def guest(site, page):
    page.set_viewport_size({"width": 320, "height": 640})
    phone = Phone(site)
    bearer = {"Authorization": phone.http.headers["Authorization"]}
    assert page.request.post(f"{site.url}/api/v1/session", headers=bearer).status == 204
    return phone


def shows(page, heading, name):
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    snap(page, f"sign-in-{name}")


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_a_guest_signs_in_with_google_and_joins_their_takes_from_elsewhere(site, page, guest):
    elsewhere = Browser(site)
    earlier = elsewhere.as_guest()
    elsewhere.sign_in_with("google")
    elsewhere.say_it_is_me()
    assert [earlier.put(speech(1)).status_code, guest.put(speech(2)).status_code] == [201, 201]

    page.goto(f"{site.url}/accounts/login/?next=/c/demo/")
    shows(page, "Sign in", "page")
    button(page, "Continue with Facebook").click()
    link(page, "Cancel").click()
    expect(page.get_by_text("You were not signed in")).to_be_visible()
    shows(page, "Sign in", "cancelled")
    button(page, "Continue with Google").click()
    link(page, "Allow").click()
    shows(page, "Whose recordings are these?", "whose")
    page.get_by_label("This is me. Add these recordings to Test Speaker.").check()
    button(page, "Continue").click()

    expect(page).to_have_url(f"{site.url}/c/demo/")
    assert elsewhere.progress(id_of(earlier))["recordings"] == 2


def test_a_guest_makes_an_account_with_a_password(site, page, guest):
    page.goto(f"{site.url}/accounts/login/?next=/")
    link(page, "I forgot my password").click()
    shows(page, "I forgot my password", "whom-to-ask")
    link(page, "Sign in").click()
    link(page, "Make an account").click()
    page.get_by_label("E-mail address").fill("two@example.org")
    page.get_by_label("Choose a password").fill("password")
    button(page, "Make an account").click()
    expect(page.get_by_text(re.compile("too common"))).to_be_visible()
    shows(page, "Make an account", "new-account")
    page.get_by_label("Choose a password").fill(PASSWORD)
    button(page, "Make an account").click()
    page.get_by_label("This is me.").check()
    button(page, "Continue").click()
    expect(page).to_have_url(f"{site.url}/")
    assert page.request.get(f"{guest.url}/progress").status == 200

    page.goto(f"{site.url}/accounts/logout/")
    shows(page, "Sign out", "out")
    button(page, "Sign out").click()
    expect(page).to_have_url(f"{site.url}/")
    assert page.request.get(f"{guest.url}/progress").status == 401


def test_inside_another_app_google_gives_way_to_the_address_to_open(site, browser):
    page = browser.new_page(**PHONE, user_agent="Mozilla/5.0 (iPhone) Mobile Instagram 300.0")
    page.goto(f"{site.url}/accounts/login/?next=/c/demo/")
    expect(page.get_by_label("Address of this page")).to_have_value(page.url)
    expect(page.get_by_role("button", name="Continue with")).to_have_text("Continue with Facebook")
    snap(page, "sign-in-inside-an-app")
    page.close()
