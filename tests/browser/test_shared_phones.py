"""Two phones and three people, in a seeded random order of all that they can do.

PHONE_SEEDS="3 4 5" tries other orders.
"""

import itertools
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest
import requests
from playwright.sync_api import expect

from tests.browser.driver import (
    PASSWORD,
    PHONE,
    agree_and_fill,
    button,
    enter_code,
    get_code,
    make_account,
    pick,
    record,
)
from tests.support.server import until

STEPS, KINDS_OF_STEP = 25, 14
# These keep phones from being shared, which the rarest steps need.
PARTING = {"make_account", "sign_out_of_the_phone", "sign_out_of_the_account"}
STORED = """async () => {
    const main = document.querySelector("script[src*='recorder/main']").src;
    const takes = await (await import(new URL("takestore.js", main))).all();
    return { takes, memory: { ...localStorage }, page: document.body.innerHTML };
}"""
CREDITED = """SELECT take.uuid, name FROM recordings_recording take
    JOIN campaigns_speaker speaker ON speaker.id = speaker_id"""


@dataclass(eq=False)
class Person:
    """One person, from joining to withdrawing."""

    name: str
    id: str = ""
    code: str = ""
    email: str = ""
    takes: list = field(default_factory=list)


class Handset:
    """A phone, and who ought to be on it."""

    def __init__(self, browser, url, errors):
        self.context = browser.new_context(**PHONE)
        self.context.set_default_timeout(15_000)
        self.context.on("weberror", lambda error: errors.append(str(error.error)))
        self.context.on("request", self.note_token)
        self.url, self.people, self.tokens = url, [], set()
        self.page = self.context.new_page()
        self.page.goto(f"{url}/c/demo/")
        self.asks()

    def note_token(self, request):
        if bearer := request.headers.get("authorization"):
            self.tokens.add(bearer)

    @property
    def account(self):
        return next((person for person in self.people if person.email), None)

    def asks(self):
        """Nobody is speaking: the page lists exactly who is here, or greets a newcomer."""
        if self.people:
            names = self.page.locator("#people-list [data-part=name]:visible")
            expect(names).to_have_count(len(self.people))
            assert set(names.all_text_contents()) == {person.name for person in self.people}
        else:
            expect(self.page.locator("#eligible")).to_be_visible()
        expect(self.page.locator("#speaker-name")).to_be_empty()
        self.page.evaluate("localStorage['batao:microphone-checked'] = 'true'")

    def open_people(self):
        expect(self.page.locator(".screen:visible")).to_have_count(1)
        if not self.page.locator("#people").is_visible():
            self.page.locator("#who").click()

    def hand_to(self, person):
        """They believe the name at the top, as people do."""
        chip = self.page.locator("#speaker-name")
        if chip.text_content() != person.name or not self.page.locator("#studio").is_visible():
            self.open_people()
            pick(self.page, person.name)
        expect(self.page.locator("#start")).to_be_visible()

    def hand_to_newcomer(self):
        if self.people:
            self.open_people()
            button(self.page, "Someone else is speaking").click()

    def pick_up(self):
        with self.page.expect_response("**/api/v1/phone"):
            self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


class Household:
    def __init__(self, browser, server):
        self.server, self.errors, self.everyone = server, [], []
        self.phones = [Handset(browser, server.url, self.errors) for _ in range(2)]
        self.numbers = itertools.count(1)
        self.people = [self.newcomer() for _ in range(3)]

    def newcomer(self):
        return Person(f"Person {next(self.numbers):02}")

    def possible(self):
        for person, phone in itertools.product(self.people, self.phones):
            here, guest = person in phone.people, not person.email
            can = {
                self.join: not person.id,
                self.record: here,
                self.record_offline: here and len(phone.people) > 1,
                self.get_code: here and guest,
                self.end_code: here and person.code,
                self.use_code: person.code and not here,
                self.make_account: here and guest and not phone.account,
                self.sign_in: person.email and not phone.account,
                self.sign_out_alone: here and len(phone.people) > 1,
                self.sign_out_of_the_phone: here,
                self.sign_out_of_the_account: here and person.email,
                self.withdraw: here and person.takes,
                self.choose_in_another_tab: here and len(phone.people) > 1,
                self.lose_storage: here,
            }
            yield from ((action, person, phone) for action, allowed in can.items() if allowed)

    def join(self, person, phone):
        phone.hand_to_newcomer()
        with phone.page.expect_response(re.compile("/demo/speakers$")) as joined:
            agree_and_fill(phone.page, person.name)
        person.id = joined.value.json()["id"]
        self.everyone.append(person)
        phone.people.append(person)
        expect(phone.page.locator("#speaker-name")).to_have_text(person.name)
        self.record(person, phone)

    def speak(self, person, phone):
        record(phone.page, 0.2)
        takes = phone.page.evaluate(STORED)["takes"]
        person.takes += [take["uuid"] for take in takes if take["state"] == "draft"]
        phone.page.locator("#save:visible, #save-anyway:visible").click()

    def record(self, person, phone):
        phone.hand_to(person)
        self.speak(person, phone)

    def record_offline(self, person, phone):
        """The take is sent when someone else is speaking."""
        phone.hand_to(person)
        phone.context.set_offline(True)
        self.speak(person, phone)
        phone.open_people()
        pick(phone.page, next(other for other in phone.people if other is not person).name)
        phone.context.set_offline(False)

    def get_code(self, person, phone):
        phone.hand_to(person)
        person.code = get_code(phone.page)

    def end_code(self, person, phone):
        phone.hand_to(person)
        phone.open_people()
        phone.page.once("dialog", lambda dialog: dialog.accept())
        phone.page.locator("#own-code [data-part=end]").click()
        expect(phone.page.get_by_text("Your code has ended")).to_be_visible()
        ended, person.code = person.code, ""
        assert not requests.post(f"{phone.url}/api/v1/recover", json={"code": ended}).ok
        self.leave_other_phones(person, phone)

    def use_code(self, person, phone):
        phone.hand_to_newcomer()
        enter_code(phone.page, person.code)
        phone.people.append(person)
        phone.asks()

    def say_who_is_who(self, person, phone):
        """Everyone on the phone is a guest until now."""
        if phone.people:
            for one in phone.people:
                answer = "This is me." if one is person else "Someone else."
                phone.page.get_by_role("group", name=one.name).get_by_label(answer).check()
            button(phone.page, "Continue").click()

    def make_account(self, person, phone):
        phone.page.goto(f"{phone.url}/accounts/signup/?next=/c/demo/")
        email = f"{person.name.replace(' ', '')}@example.org"
        make_account(phone.page, email)
        self.say_who_is_who(person, phone)
        person.email, person.code = email, ""
        phone.asks()
        self.leave_other_phones(person, phone)

    def sign_in(self, person, phone):
        phone.page.goto(f"{phone.url}/accounts/login/?next=/c/demo/")
        phone.page.get_by_label("E-mail address").fill(person.email)
        phone.page.get_by_label("Password").fill(PASSWORD)
        button(phone.page, "Sign in").click()
        self.say_who_is_who(person, phone)
        phone.people.append(person)
        phone.asks()

    def sign_out(self, person, phone, choice, leaving):
        phone.hand_to(person)
        phone.open_people()
        phone.page.locator(choice).click()
        for guest in (one for one in leaving if not one.email and not one.code):
            card = phone.page.locator("#leaving .card", has_text=guest.name)
            expect(card).to_contain_text("you cannot get back")
            button(card, "Get a recovery code").click()
            expect(card.locator(".code")).not_to_be_empty()
            guest.code = card.locator(".code").text_content()
        expect(button(phone.page, "Sign out")).to_be_visible()
        phone.context.set_offline(choice == "#sign-out")
        button(phone.page, "Sign out").click()
        phone.people = [one for one in phone.people if one not in leaving]
        phone.asks()
        phone.context.set_offline(False)
        until(lambda: "batao:signing-out" not in phone.page.evaluate(STORED)["memory"], "the word")

    def sign_out_alone(self, person, phone):
        self.sign_out(person, phone, "#sign-out-one", [person])

    def sign_out_of_the_phone(self, person, phone):
        self.sign_out(person, phone, "#sign-out", phone.people)

    def sign_out_of_the_account(self, person, phone):
        phone.page.goto(f"{phone.url}/accounts/logout/?next=/c/demo/")
        button(phone.page, "Sign out").click()
        phone.people.remove(person)
        phone.asks()

    def withdraw(self, person, phone):
        phone.hand_to(person)
        phone.open_people()
        for name in ("My data", "Withdraw and erase my data", "Erase everything"):
            button(phone.page, name).click()
        phone.page.locator("#withdrawn-done").click()
        phone.people.remove(person)
        phone.asks()
        self.leave_other_phones(person, phone)
        self.people[self.people.index(person)] = self.newcomer()
        person.takes = []
        accounts = self.server.sql("SELECT email FROM accounts_user WHERE NOT is_guest")
        assert {email for (email,) in accounts} == {it.email.lower() for it in self.people} - {""}

    def leave_other_phones(self, person, phone):
        for other in self.phones:
            if other is not phone and person in other.people:
                other.people.remove(person)
                other.pick_up()
                expect(other.page.locator("body")).not_to_contain_text(person.name)

    def choose_in_another_tab(self, person, phone):
        phone.hand_to(next(other for other in phone.people if other is not person))
        first, phone.page = phone.page, phone.context.new_page()
        phone.page.goto(f"{phone.url}/c/demo/")
        phone.asks()
        self.record(person, phone)
        self.all_takes_arrive()
        phone.page.close()
        phone.page = first
        phone.asks()

    def lose_storage(self, person, phone):
        """As Safari does after a week. The cookie stays."""
        phone.page.goto(f"{phone.url}/")
        phone.page.evaluate("localStorage.clear()")
        phone.page.goto(f"{phone.url}/c/demo/")
        phone.asks()

    def all_takes_arrive(self):
        spoken = {take.replace("-", ""): one.name for one in self.everyone for take in one.takes}

        def arrived():
            self.phones[0].page.wait_for_timeout(20)  # Lets Playwright pass requests on.
            return dict(self.server.sql(CREDITED)).keys() == spoken.keys()

        until(arrived, "every take")
        assert dict(self.server.sql(CREDITED)) == spoken

    def nobody_else_is_reached(self, phone):
        """With the cookie, or with any token that this phone has ever used."""
        absent = [person for person in self.everyone if person not in phone.people]
        cookies = {cookie["name"]: cookie["value"] for cookie in phone.context.cookies()}
        ways = [{"cookies": cookies}, *({"headers": {"Authorization": t}} for t in phone.tokens)]
        api = f"{phone.url}/api/v1"
        for way in ways:
            listed = requests.get(f"{api}/campaigns/demo/speakers", **way)
            if listed.status_code == 401:
                phone.tokens.discard(way.get("headers", {}).get("Authorization"))
                continue
            for person in absent:
                assert person.name not in listed.text
                audio = [f"recordings/{take}/audio" for take in person.takes[:1]]
                for path in ["pay", "data", *audio]:
                    answer = requests.get(f"{api}/speakers/{person.id}/{path}", **way)
                    assert answer.status_code == 404, (person.name, path)
        until(
            lambda: not any(one.name in str(phone.page.evaluate(STORED)) for one in absent),
            "the names to go",
            patience_s=10,
        )


@pytest.mark.parametrize("seed", os.environ.get("PHONE_SEEDS", "1").split())
@pytest.mark.long
def test_each_take_is_its_speakers_and_nobody_reaches_another(browser, server, seed):
    chance, done = random.Random(seed), Counter()
    home = Household(browser, server)
    for person, phone in zip(home.people, [0, 0, 1], strict=True):
        home.join(person, home.phones[phone])
    while done.total() < STEPS or len(done) < KINDS_OF_STEP:
        assert done.total() < 4 * STEPS, done
        spent = PARTING & done.keys() if done.total() >= STEPS else set()
        options = [it for it in home.possible() if it[0].__name__ not in spent]
        # Likeliest is what has been tried least, and on a phone that is shared.
        kinds = Counter(action for action, _, _ in options)
        tried = done - Counter(join=done["join"])
        weights = [
            4.0 ** (len(phone.people) - 2 * tried[action.__name__]) / kinds[action]
            for action, _, phone in options
        ]
        [(action, person, phone)] = chance.choices(options, weights)
        print(f"{person.name} on phone {home.phones.index(phone)}: {action.__name__}")
        action(person, phone)
        done[action.__name__] += 1
        home.all_takes_arrive()
        for phone in home.phones:
            home.nobody_else_is_reached(phone)
    for phone in home.phones:
        phone.context.close()
    assert home.errors == []
