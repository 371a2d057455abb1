import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import PHONE, as_wav, chromium
from tests.support.clips import speech
from tests.support.server import Server, until

LEAN_CHROMIUM = Path(__file__).with_name("lean_chromium.sh")


def launch_lean(launch, executable_path, **options):
    environment = os.environ | {"CHROMIUM": executable_path}
    return launch(executable_path=LEAN_CHROMIUM, env=environment, **options)


# Not for the whole session: while Playwright's event loop runs, Django refuses database calls.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        started.chromium.launch = partial(launch_lean, started.chromium.launch)
        yield started


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    microphone = as_wav(speech(1), tmp_path_factory.mktemp("microphone") / "speech.wav")
    with chromium(playwright, microphone) as launched:
        yield launched


@pytest.fixture(scope="module")
def running_server(tmp_path_factory, vad, demo_folder):
    unstarted = Server(tmp_path_factory.mktemp("site"), BATAO_LANES="fast")
    with unstarted.starting_from(demo_folder) as running:
        yield running


@pytest.fixture
def server(running_server, demo_folder):
    """The module's server, with no takes, and its database put back to the new demo's."""
    busy = "SELECT 1 FROM jobs_job WHERE lane = 'fast' AND state IN ('waiting', 'running')"
    if running_server.process.poll() is not None:
        running_server.start()
    until(lambda: not running_server.sql(busy), "the last test's checks")
    with (
        closing(sqlite3.connect(demo_folder / "batao.sqlite3")) as new,
        closing(sqlite3.connect(running_server.data / "batao.sqlite3", timeout=30)) as used,
    ):
        new.backup(used)
    for originals in list(running_server.data.glob("**/originals")):
        shutil.rmtree(originals)
    return running_server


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
