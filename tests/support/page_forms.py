"""Reads a page's forms, and gives what a browser would send for each of their buttons."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from html.parser import HTMLParser
from threading import Barrier
from urllib.parse import urldefrag, urljoin

import requests


@dataclass
class Button:
    label: str
    url: str
    fields: dict = field(default_factory=dict)

    def press(self, client, follow=False, headers=None, **changes):
        """A change of None leaves a field out, as an unticked box is."""
        sent = {name: it for name, it in (self.fields | changes).items() if it is not None}
        return client.post(self.url, sent, follow=follow, headers=headers)


class _Reader(HTMLParser):
    def __init__(self, url):
        super().__init__()
        self.url, self.buttons, self.form, self.open = url, [], None, None

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        name = given.get("name")
        if tag == "form" and given.get("method") == "post":
            self.form, self.fields, self.own = urljoin(self.url, given.get("action", "")), {}, []
        elif not self.form:
            return
        elif tag == "input" and name and given.get("type") != "file":
            ticks = given.get("type") in ("checkbox", "radio")
            if not ticks or "checked" in given:
                self.fields.setdefault(name, []).append(given.get("value", "on" if ticks else ""))
        elif tag in ("select", "datalist"):
            self.select = name
        elif (
            tag == "option"
            and self.select
            and ("selected" in given or self.select not in self.fields)
        ):
            self.fields[self.select] = [given.get("value", "")]
        elif tag == "textarea":
            self.open = self.fields[name] = [""]
        elif tag == "button" and given.get("type", "submit") == "submit":
            self.open = [""]
            url = urldefrag(urljoin(self.url, given.get("formaction", self.form))).url
            self.own.append((self.open, url, {name: [given.get("value", "")]} if name else {}))

    def handle_data(self, data):
        if self.open:
            self.open[0] += data

    def handle_endtag(self, tag):
        if tag in ("textarea", "button") and self.open:
            self.open[0], self.open = self.open[0].removeprefix("\n").replace("\n", "\r\n"), None
        elif tag == "form" and self.form:
            self.form = None
            self.buttons += [
                Button(label.strip(), url, self.fields | own) for [label], url, own in self.own
            ]


def buttons_in(html, url):
    reader = _Reader(url)
    reader.feed(html)
    return reader.buttons


def button_on(page, label):
    """The first button with this label in a response of Django's test client."""
    found = buttons_in(page.text, page.wsgi_request.get_full_path())
    return next(button for button in found if button.label == label)


def press_at_once(url, cookies, times=3, **typed):
    """Sends the first form of a real server's page that has these fields, on many connections."""
    page = requests.get(url, cookies=cookies)
    cookies = cookies | page.cookies.get_dict()
    button = next(it for it in buttons_in(page.text, url) if typed.keys() <= it.fields.keys())
    ready = Barrier(times)

    def press(_):
        ready.wait()
        fields = button.fields | typed
        return requests.post(button.url, fields, cookies=cookies, allow_redirects=False)

    with ThreadPoolExecutor(times) as threads:
        return list(threads.map(press, range(times)))
