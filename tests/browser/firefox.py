"""Drives a stock Firefox through Marionette, its built-in remote control.

Playwright needs its own build of Firefox, or commands that Firefox ESR lacks.
"""

import json
import socket
from contextlib import contextmanager

from tests.browser.sound_server import running
from tests.support.needs import program
from tests.support.server import until

PREFERENCES = {
    "marionette.port": 0,
    "media.navigator.permission.disabled": True,
    "media.navigator.streams.fake": False,
}


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._receive()  # Its greeting.
        self._call("NewSession")

    def open(self, url):
        self._call("Navigate", url=url)

    def read(self, selector, name="textContent"):
        return self._call("GetElementProperty", id=self._find(selector), name=name)

    def count(self, selector):
        return len(self._call("FindElements", using="css selector", value=selector))

    def click(self, selector):
        element = self._find(selector)
        until(lambda: self._call("IsElementDisplayed", id=element), f"{selector} to show")
        self._call("ElementClick", id=element)

    def type(self, selector, text):
        self._call("ElementSendKeys", id=self._find(selector), text=text)

    def _find(self, selector):
        [element] = self._call("FindElement", using="css selector", value=selector).values()
        return element

    def _call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        assert length, "Firefox closed the connection"
        return json.loads(self.stream.read(int(length)))


@contextmanager
def firefox(profile, environment):
    path = program("firefox-esr", "firefox")
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    port = profile / "MarionetteActivePort"
    with running([path, "--headless", "--marionette", "--profile", profile], environment):
        address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text(), "Firefox"))
        with socket.create_connection(address, 60) as line, line.makefile("rwb") as stream:
            yield Firefox(stream)
