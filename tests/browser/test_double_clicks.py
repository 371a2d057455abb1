"""Double clicks and double taps on real pages, and one form on many connections at once."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, button, snap
from tests.support.page_forms import press_at_once
from tests.support.server import Server

ASKING = {"name": "Asha", "email": "asha@example.org", "purpose": "To study vowels."}


def fill():
    """Runs in the server's Django. Prints a coordinator's session."""
    from django.test import Client

    from collector.campaigns.models import Campaign
    from collector.releases import access
    from tests.support.factories import make_staff
    from tests.support.releases import finished_archive, licensed, make_speaker, make_take

    campaign = licensed(Campaign.objects.get())
    coordinator, client = make_staff(campaign, "coordinator"), Client()
    for _ in range(4):
        make_take(make_speaker(campaign), 2)
    access.set_public(finished_archive(campaign).release, coordinator, True)
    client.force_login(coordinator)
    print(client.session.session_key)


@pytest.fixture(scope="module")
def site(tmp_path_factory, demo_folder):
    server = Server(tmp_path_factory.mktemp("site"), BATAO_LANES="").starting_from(demo_folder)
    server.session = server.python(f"from {__name__} import fill; fill()")
    with server:
        yield server


@pytest.fixture
def tab(browser, site):
    contexts = []

    def open_at(path, **options):
        contexts.append(context := browser.new_context(**options))
        context.add_cookies([{"name": "sessionid", "value": site.session, "url": site.url}])
        page = context.new_page()
        page.goto(site.url + path)
        return page

    yield open_at
    for context in contexts:
        context.close()


def rows(site, table):
    return site.sql(f"SELECT count(*) FROM {table}")[0][0]


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def double_click(page, label):
    page.mouse.dblclick(*centre(button(page, label)), delay=30)


def press_twice_without_the_script(page, label):
    """The first request arrives, and the browser drops its answer to send the second."""
    button(page, label).evaluate(
        """async (button) => {
            const body = new URLSearchParams(new FormData(button.form, button));
            await fetch(button.form.action, { method: "POST", body, redirect: "manual" });
            button.click();
        }"""
    )


@pytest.mark.parametrize("press", [double_click, press_twice_without_the_script])
def test_freezing_handing_out_and_asking_each_act_once(site, tab, press):
    tables = ("corpus_release", "transcripts_batch", "corpus_accessrequest")
    before = [rows(site, table) for table in tables]
    page = tab("/console/demo/releases/")
    press(page, "Freeze and build")
    expect(page.get_by_text("Waiting to start")).to_be_visible()

    page.goto(f"{site.url}/console/demo/transcripts/hand-out/")
    page.locator("[name=people]").first.check()
    page.locator("[name=amount]").fill("1")
    press(page, "Hand out")
    expect(page.get_by_text("Recordings handed out: 1.")).to_have_count(1)

    page.goto(f"{site.url}/releases/demo/1/")
    for name, text in ASKING.items():
        page.locator(f"[name={name}]").fill(text)
    for box in page.locator("#ask [type=checkbox]").all():
        box.check()
    press(page, "Send the request")
    expect(page.get_by_text("Your request was sent.")).to_have_count(1)
    assert [rows(site, table) for table in tables] == [count + 1 for count in before]


def test_going_back_to_press_it_again_acts_again(site, tab):
    before, page = rows(site, "corpus_release"), tab("/console/demo/releases/")
    for _ in range(2):
        button(page, "Freeze and build").click()
        expect(page.get_by_text("Waiting to start")).to_be_visible()
        page.go_back()
    assert rows(site, "corpus_release") == before + 2


def test_one_form_on_many_connections_at_once_acts_once(site):
    before = rows(site, "corpus_release")
    answers = press_at_once(f"{site.url}/console/demo/releases/", {"sessionid": site.session})
    assert {(it.status_code, it.headers["Location"]) for it in answers} == {
        (302, f"/console/demo/releases/{before + 1}/")
    }
    assert rows(site, "corpus_release") == before + 1


@pytest.mark.parametrize("finger", [False, True])
def test_the_second_half_does_not_press_the_next_pages_button(site, tab, finger):
    def retired():
        return site.sql("SELECT count(*) FROM campaigns_poolentry WHERE retired")[0][0]

    def press(count):
        if finger:
            page.touchscreen.tap(*where)
        else:
            page.mouse.move(*where)
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)

    page = tab("/console/demo/pool/", **PHONE if finger else {})
    page.clock.set_fixed_time(1000)  # However long this machine takes to load a page.
    before, where = retired(), centre(button(page, "Retire").first)
    with page.expect_navigation():
        press(1)
    # The news has moved the next Retire button. Put it under the pointer.
    button(page, "Retire").first.evaluate(
        "(button) => Object.assign(button.style, { position: 'fixed', inset: 0, zIndex: 9 })"
    )
    page.evaluate("addEventListener('submit', () => (window.sent = true))")
    press(2)
    assert page.evaluate("window.sent") is None
    assert retired() == before + 1

    page.clock.set_fixed_time(1001)
    with page.expect_navigation():
        press(1)
    assert retired() == before + 2


def test_a_button_that_is_for_repeating_counts_every_click(tab):
    page = tab("/console/demo/pool/")
    page.evaluate("addEventListener('submit', (e) => (e.preventDefault(), (window.sent += 1)))")
    for repeats, sent in [(False, 1), (True, 2)]:
        page.evaluate(
            "(on) => (document.body.toggleAttribute('data-repeats', on), sent = 0)", repeats
        )
        button(page, "Retire").first.dblclick()
        assert page.evaluate("sent") == sent


def test_a_stale_tab_says_what_changed_and_keeps_what_was_typed(tab):
    old, other = (tab("/console/demo/settings/") for _ in range(2))
    other.get_by_label("Minimum age").fill("21")
    button(other, "Save").click()
    expect(other.get_by_text("Saved.")).to_be_visible()
    old.get_by_label("Name", exact=True).fill("Typed")
    button(old, "Save").click()
    expect(old.get_by_role("alert").first).to_contain_text("Minimum age: now 21, was 18.")
    snap(old, "stale-settings")
    expect(old.get_by_label("Name", exact=True)).to_have_value("Typed")
    expect(old.get_by_label("Minimum age")).to_have_value("21")
