"""A browser without scripts, for a real server: it keeps cookies, follows links, sends forms."""

import html
import re
from urllib.parse import urljoin

import requests

from tests.support.server import Phone


class Browser:
    def __init__(self, server):
        self.server, self.http = server, requests.Session()

    def as_guest(self):
        """A guest's speaker, with the guest's cookie in this browser."""
        phone = Phone(self.server)
        made = self.http.post(f"{self.server.url}/api/v1/session", headers=phone.http.headers)
        assert made.status_code == 204
        return phone

    def open(self, path):
        self.page = self.http.get(urljoin(self.server.url, path))
        return self.page

    def follow(self, label):
        return self.open(self._find(f'href="([^"]*)">{label}</a>'))

    def submit(self, action, **fields):
        fields["csrfmiddlewaretoken"] = self._find('name="csrfmiddlewaretoken" value="([^"]*)"')
        self.page = self.http.post(urljoin(self.page.url, action), fields)
        return self.page

    def go_to_provider(self, name):
        self.open("/accounts/login/?next=/c/demo/")
        self.submit(self._find(f'action="(/accounts/{name}/login/[^"]*)"'))

    def sign_in_with(self, name):
        self.go_to_provider(name)
        return self.follow("Allow")

    def say_it_is_me(self):
        speaker, choice = re.search(r'name="([\w-]{36})" value="(me[^"]*)', self.page.text).groups()
        return self.submit("", **{speaker: choice})

    def speakers(self):
        listed = self.http.get(f"{self.server.url}/api/v1/campaigns/demo/speakers")
        assert listed.status_code == 200, listed.text
        return [speaker["id"] for speaker in listed.json()]

    def progress(self, speaker):
        return self.http.get(f"{self.server.url}/api/v1/speakers/{speaker}/progress").json()

    def _find(self, pattern):
        return html.unescape(re.search(pattern, self.page.text).group(1))


def id_of(phone):
    return phone.url.rpartition("/")[2]
