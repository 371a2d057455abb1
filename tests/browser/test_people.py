"""Consent, invites, shared phones and other phones."""

from playwright.sync_api import expect

from tests.browser.driver import (
    PHONE,
    agree_and_fill,
    button,
    check_microphone,
    enter_code,
    get_code,
    join,
    kept_on_the_phone,
    make_account,
    pick,
    record,
    snap,
    take,
)
from tests.browser.test_pay import SENT_LINK
from tests.support.server import until

TAKES = """SELECT name, count(*) FROM recordings_recording
    JOIN campaigns_speaker speaker ON speaker.id = speaker_id GROUP BY name"""


def add_team(server):
    server.sql(
        "INSERT INTO campaigns_team (campaign_id, terms_id, name, code, kept_recruits) "
        "VALUES (1, 1, 'North', 'ABCD2345', '[]')"
    )


def test_a_child_is_turned_away_before_the_microphone(page, server):
    page.add_init_script("navigator.mediaDevices.getUserMedia = () => (window.asked = true)")
    page.goto(f"{server.url}/c/demo/")
    agree_and_fill(page, year=page.locator("#birth_year option").nth(12).text_content())
    expect(page.locator("#turned-away-why")).to_contain_text("18 or older")
    assert page.evaluate("[window.asked, localStorage.length]") == [None, 0]
    assert server.sql("SELECT count(*) FROM accounts_user") == [(0,)]


def test_a_new_consent_is_asked_for_again(page, server):
    join(page, server)
    record(page, 0.3)
    server.python(
        "from collector.campaigns.models import Campaign\n"
        "Campaign.objects.get().consent_versions.create(version=2, text='Newer words.')"
    )
    page.locator("#save").click()
    expect(page.get_by_text("Newer words.")).to_be_visible()
    page.locator("#agree").click()
    take(page)
    expect(page.locator("#count")).to_have_text("2")
    assert server.sql("SELECT consent_id FROM recordings_recording ORDER BY id") == [(1,), (2,)]


def test_an_invite_survives_the_jump_to_another_browser(browser, page, server):
    add_team(server)
    in_the_chat_app = browser.new_page()
    in_the_chat_app.goto(f"{server.url}/c/demo/?invite=ABCD2345")
    in_the_chat_app.locator("#eligible").click()
    page.goto(in_the_chat_app.url)
    in_the_chat_app.close()
    agree_and_fill(page)
    page.locator("#who").click()
    expect(page.locator("#team-name")).to_have_text("Your team: North")


def test_on_a_shared_phone_each_take_goes_under_its_own_speaker(phone, page, server):
    add_team(server)
    join(page, server, "First")
    page.locator("#who").click()
    button(page, "Someone else is speaking").click()
    agree_and_fill(page, "Second")
    expect(page.locator("#speaker-name")).to_have_text("Second")
    expect(page.locator("#start")).to_be_visible()

    phone.set_offline(True)
    take(page)
    page.locator("#who").click()
    page.get_by_role("button", name="First").click()
    take(page)
    take(page)
    phone.set_offline(False)
    until(lambda: sorted(server.sql(TAKES)) == [("First", 2), ("Second", 1)], "the takes")

    page.locator("#who").click()
    page.locator("#team-code").fill("abcd-2345")
    button(page, "Add").click()
    expect(page.locator("#team-name")).to_have_text("Your team: North")
    assert server.sql("SELECT name FROM campaigns_speaker WHERE team_id") == [("First",)]


def test_a_recovery_code_continues_on_another_phone_after_signing_out(browser, page, server):
    join(page, server)
    page.route("**/recordings/*", lambda route: route.fulfill(status=503), times=1)
    take(page)
    code = get_code(page)
    page.locator("#sign-out").click()
    button(page, "Sign out").click()
    expect(page.locator("#eligible")).to_be_visible()
    assert page.request.get(f"{server.url}/api/v1/campaigns/demo/speakers").status == 401

    other = browser.new_page(**PHONE)
    other.goto(f"{server.url}/c/demo/")
    enter_code(other, code.lower())
    pick(other, "Test Speaker")
    check_microphone(other)
    expect(other.locator("#count")).to_have_text("1")
    other.close()


def test_signing_out_offline_asks_and_leaves_nothing(phone, page, server):
    join(page, server)
    until(lambda: page.evaluate("caches.match(location.pathname).then(Boolean)"), "the page")
    phone.set_offline(True)
    take(page)
    page.locator("#who").click()
    page.locator("#sign-out").click()
    expect(page.locator("#leaving-news")).to_contain_text("not sent: 1")
    button(page, "Delete them and sign out").click()
    expect(page.locator("#eligible")).to_be_visible()
    assert kept_on_the_phone(page) == []

    phone.set_offline(False)
    page.reload()
    agree_and_fill(page, "Next")
    check_microphone(page)
    assert server.sql("SELECT count(DISTINCT user_id) FROM campaigns_speaker") == [(2,)]
    assert "Test Speaker" not in page.evaluate("JSON.stringify(localStorage)")


def test_an_account_that_signs_out_elsewhere_leaves_no_speaker(page, server):
    page.goto(f"{server.url}/accounts/signup/")
    make_account(page, "speaker@example.org")
    join(page, server)
    page.goto(f"{server.url}/accounts/logout/")
    button(page, "Sign out").click()
    page.goto(f"{server.url}/c/demo/")
    expect(page.locator("#eligible")).to_be_visible()


def test_an_offline_sign_out_holds_on_other_pages_and_spares_the_next_person(phone, page, server):
    join(page, server, "Asha")
    link = server.url + server.python(SENT_LINK).strip()
    page.goto(link)
    page.goto(f"{server.url}/c/demo/")
    page.locator("#who").click()
    page.locator("#sign-out").click()
    expect(page.locator("#leave")).to_be_visible()
    phone.set_offline(True)
    page.locator("#leave").click()
    expect(page.locator("#eligible")).to_be_visible()
    page.close()
    phone.set_offline(False)

    page = phone.new_page()
    assert page.goto(link).status == 404
    page.goto(f"{server.url}/accounts/signup/?next=/c/demo/")
    make_account(page, "next@example.org")
    until(lambda: "next@" in page.evaluate("localStorage['batao:account'] ?? ''"), "the account")
    assert server.sql("SELECT count(*) FROM accounts_token") == [(0,)]

    snap(page, "welcome-with-account")
    page.get_by_role("link", name="Sign out").click()
    button(page, "Sign out").click()
    expect(page.locator("#eligible")).to_be_visible()
    expect(page.get_by_role("link", name="Sign out")).to_be_hidden()


def test_a_tab_that_was_hidden_for_hours_asks_when_a_link_reuses_it(page, server):
    join(page, server, "Asha")
    page.locator("#who").click()
    button(page, "Someone else is speaking").click()
    agree_and_fill(page, "Bina")
    expect(page.locator("#start")).to_be_visible()
    later = "{ const now = Date.now; Date.now = () => now() + 3 * 3600000; }"
    page.evaluate(
        """() => {
            Object.defineProperty(document, "hidden", { value: true });
            document.dispatchEvent(new Event("visibilitychange"));
            addEventListener("visibilitychange", (event) => event.stopImmediatePropagation(), true);
        }"""
    )
    page.evaluate(f"() => {later}")
    page.add_init_script(later)
    page.goto(f"{server.url}/c/demo/?invite=")
    expect(page.locator("#people")).to_be_visible()


def test_a_slow_answer_does_not_undo_a_sign_out(phone, page, server):
    join(page, server, "Asha")
    phone.clear_cookies(name="sessionid")
    held = []
    page.route("**/api/v1/phone", lambda route: held.append(route), times=1)
    page.evaluate("dispatchEvent(new Event('online'))")
    until(lambda: page.wait_for_timeout(20) or held, "a check on a slow line")
    headers = held[0].request.all_headers()
    for step in ("#who", "#sign-out", "#leave"):
        page.locator(step).click()
    expect(page.locator("#eligible")).to_be_visible()
    page.request.get(server.url)
    held[0].fulfill(response=held[0].fetch(headers=headers))
    until(lambda: page.evaluate("!localStorage['batao:signing-out']"), "the word")
    assert page.request.get(f"{server.url}/api/v1/campaigns/demo/speakers").status == 401
