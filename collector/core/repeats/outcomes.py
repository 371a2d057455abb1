"""Tells one sending of a form from another, and seals its response for a repeat of it."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Mapping

from cryptography.fernet import Fernet
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from collector.core.storage.files import sha256


class SentForm:
    """What a browser sent: the address, the fields and the files.

    Django masks the CSRF token anew each time that it renders a page. So equal contents mean the
    same button on the same showing of a page, and no template needs a token of its own.
    """

    def __init__(self, request: HttpRequest) -> None:
        files = [
            (name, sha256(file)) for name in request.FILES for file in request.FILES.getlist(name)
        ]
        contents = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
        self.cookies = request.COOKIES
        self.key = keyed("key", contents).hex()
        self.browser = keyed("browser", self.cookies.get(settings.CSRF_COOKIE_NAME, "")).hex()
        self._cipher = Fernet(urlsafe_b64encode(keyed("seal", contents)))

    def seal(self, response: HttpResponse) -> bytes:
        """Encrypt a response, which may hold a name or a new session's cookie."""
        set_now = {name: cookie.value for name, cookie in response.cookies.items()}
        head = {
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            # A repeat may leave before or after the browser has stored a sign-in's new cookies.
            "senders": [_identity(self.cookies), _identity(self.cookies | set_now)],
        }
        return self._cipher.encrypt(json.dumps(head).encode() + b"\n" + response.content)

    def unseal(self, sealed: bytes) -> HttpResponse | None:
        """Return the first sending's response, or None if this one comes from somebody else."""
        line, _, content = self._cipher.decrypt(sealed).partition(b"\n")
        head = json.loads(line)
        if _identity(self.cookies) not in head["senders"]:
            return None
        options = {"content": content, "status": head["status"], "headers": head["headers"]}
        target = head["headers"].get("Location")
        response = HttpResponseRedirect(target, **options) if target else HttpResponse(**options)
        for cookie in head["cookies"]:
            response.cookies.load(cookie)
        return response


def _identity(cookies: Mapping[str, str]) -> list[str]:
    return [cookies.get(n, "") for n in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]


def keyed(purpose: str, text: str) -> bytes:
    return salted_hmac(f"repeats.{purpose}", text, algorithm="sha256").digest()
