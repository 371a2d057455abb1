"""Forms that are sent twice. tests/browser/test_double_clicks.py sends them at the same moment."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.urls import resolve

from accounts.models import User
from collector.core.repeats import middleware
from collector.core.repeats.models import Submission
from tests.collector.access.rules import RULES
from tests.collector.access.test_every_url import world  # noqa: F401
from tests.support.factories import make_staff
from tests.support.page_forms import button_on, buttons_in
from tests.support.site_map import address, routes

POOL = "/console/trial/pool/"
PASSWORD = "a long enough password"
# For the forms that do nothing while they are blank.
TYPED = {
    "name": "Typed",
    "slug": "typed",
    "email": "typed@example.org",
    "contact": "typed@example.org",
    "purpose": "Study",
    "password1": PASSWORD,
    "languages": "Marathi",
}


@pytest.fixture
def client(campaign):
    client = Client(enforce_csrf_checks=True)
    client.force_login(make_staff(campaign, "coordinator"))
    return client


def wait(seconds):
    Submission.objects.update(expires_at=F("expires_at") - timedelta(seconds=seconds))


def database():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            yield table, sorted(map(repr, cursor.fetchall()))


def presses_twice(button, client):
    """Yields the view of each form that acts: this one, and any on the page that it leads to."""
    blank = {name: text for name, text in TYPED.items() if button.fields.get(name) == [""]}
    button.fields |= blank | {"agrees": "on"}
    cookies = client.cookies.copy()
    with transaction.atomic():
        first = button.press(client)
        wait(-60)  # However slow this machine is.
        after_first = dict(database())
        second = button.press(client)
        assert second.status_code == first.status_code < 500, button
        assert second.get("Location") == first.get("Location"), button
        # Each download of a speaker's data is a copy, and is logged.
        assert first.streaming or dict(database()) == after_first, button
        if Submission.objects.exists():
            assert second.content == first.content
            yield resolve(first.wsgi_request.path).url_name
        if "payouts/confirm.html" in [template.name for template in first.templates]:
            for confirming in buttons_in(first.text, button.url):
                yield from presses_twice(confirming, client)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.update(cookies)


def test_no_form_of_any_page_acts_twice(world):  # noqa: F811
    users, parts = world
    staff, stranger = Client(enforce_csrf_checks=True), Client(enforce_csrf_checks=True)
    staff.force_login(users["coordinator"])
    pages = [(staff, route) for route in RULES if not route.startswith("api/")]
    signing_in = [r for r in routes() if r.startswith("accounts/") and not {"<", "^"} & set(r)]
    pages += [(stranger, route) for route in signing_in] + [(staff, "accounts/logout/")]
    ids, acted = parts(""), set()
    for client, route in pages:
        page = client.get(url := address(route, ids))
        if page.status_code != 200 or "text/html" not in page["Content-Type"]:
            continue
        buttons = buttons_in(page.text, url)
        assert not buttons or "clicks.js" in page.text, url
        for button in {(route_of(each), each.label): each for each in buttons}.values():
            assert "csrfmiddlewaretoken" in button.fields, button
            acted.update(presses_twice(button, client))
    assert acted >= {
        *("releases", "change-release", "public-release", "people", "act-on-speaker"),
        *("new-campaign", "step-open", "retire", "pay-download", "account_signup"),
        "account_logout",
    }


def route_of(button):
    return resolve(button.url.partition("?")[0]).route


def uploading(client):
    """Gives a function that sends one showing of the upload form."""
    button = button_on(client.get("/console/trial/settings/pool/"), "Upload")

    def send(text=b"Why?", **options):
        return button.press(client, source=SimpleUploadedFile("questions.txt", text), **options)

    return send


def test_a_repeat_gets_the_first_ones_news(client, campaign):
    button = button_on(client.get(POOL), "Retire")
    button.press(client)
    del client.cookies["messages"]  # The browser gave up on the first before it was answered.
    assert button.press(client, follow=True).text.count("Retired. Its recordings stay.") == 1


def test_a_new_page_a_correction_or_a_minute_makes_it_deliberate(client, campaign):
    send = uploading(client)
    for step, imports in [
        (send, 1),
        (lambda: (wait(40), send()), 1),
        (lambda: (wait(21), send()), 2),
        (lambda: send(b"How?"), 3),
        (lambda: send(b"How?", sample="1"), 4),
        (lambda: uploading(client)(b"How?", sample="1"), 5),
    ]:
        step()
        assert campaign.imports.count() == imports
    assert Submission.objects.count() == 1


def test_a_page_that_posts_by_script_can_soon_post_again(client, campaign):
    send = uploading(client)
    for pause, imports in [(0, 1), (-30, 1), (33, 2)]:
        wait(pause)
        send(headers={"Sec-Fetch-Mode": "cors"})
        assert campaign.imports.count() == imports


def test_doing_undoing_and_doing_again_all_act(client, campaign):
    retire = button_on(client.get(POOL), "Retire")
    retire.press(client)
    button_on(client.get(f"{POOL}?view=retired"), "Restore").press(client)
    retire.press(client)
    assert campaign.pool.filter(retired=True).count() == 1


def test_a_refused_form_can_be_sent_again_at_once(client, campaign):
    campaign.state = "paused"
    campaign.save()
    button = button_on(client.get("/console/trial/settings/open/"), "Open the campaign")
    for retired, state in [(True, "paused"), (False, "open")]:
        campaign.pool.update(retired=retired)
        button.press(client)
        campaign.refresh_from_db()
        assert campaign.state == state


def test_a_sign_in_is_repeated_for_its_own_browser_alone(db):
    User.objects.create_user("asha@example.org", PASSWORD)
    browser, other = Client(enforce_csrf_checks=True), Client(enforce_csrf_checks=True)
    button = button_on(browser.get("/accounts/login/"), "Sign in")
    button.fields |= {"login": "asha@example.org", "password": PASSWORD}
    first = button.press(browser)
    second = button.press(browser)  # With the new cookies, which the page's token does not match.
    assert (second.status_code, second.cookies.output()) == (302, first.cookies.output())
    stored = b"".join(bytes(row.outcome) + row.key.encode() for row in Submission.objects.all())
    assert first.cookies["sessionid"].value.encode() not in stored

    other.get("/accounts/login/")
    assert button.press(other).status_code == 403
    assert "sessionid" not in other.cookies


@pytest.fixture
def send_again(client):
    """Repeats a form whose first sending has not finished."""
    send = uploading(client)
    send()
    Submission.objects.update(outcome=None)
    client.raise_request_exception = False
    return send


def test_a_repeat_of_a_form_that_never_finished_does_not_act(send_again, campaign, monkeypatch):
    monkeypatch.setattr(middleware, "PATIENCE_S", 0.1)
    assert send_again().status_code == 503
    assert campaign.imports.count() == 1


def test_a_repeat_does_not_wait_long_while_others_do(send_again, monkeypatch):
    monkeypatch.setattr(middleware, "HASTE_S", 0.1)
    with middleware._patience(), middleware._patience():
        with middleware._patience() as seconds:
            assert seconds == 0.1
        assert send_again().status_code == 503
    with middleware._patience() as seconds:
        assert seconds == middleware.PATIENCE_S
