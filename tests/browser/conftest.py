import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import PHONE, as_wav, chromium
from tests.support.clips import speech


# Not for the whole session: while Playwright's event loop runs, Django refuses database calls.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    microphone = as_wav(speech(1), tmp_path_factory.mktemp("microphone") / "speech.wav")
    with chromium(playwright, microphone) as launched:
        yield launched


@pytest.fixture
def phone(browser):
    """A phone's browser profile. A script error or a blocked resource fails the test."""
    context = browser.new_context(**PHONE)
    context.set_default_timeout(15_000)
    errors = []
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
    yield context
    context.close()
    assert errors == []


@pytest.fixture
def page(phone):
    return phone.new_page()
