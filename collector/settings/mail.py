"""Configures outgoing mail, from BATAO_EMAIL_URL."""

import os
from typing import Any
from urllib.parse import parse_qs, unquote, unquote_plus, urlsplit

from django.core.exceptions import ImproperlyConfigured

from collector.core import environment

# For each scheme: Django's backend, and the setting that turns on its encryption.
_SCHEMES = {
    "smtp": ("smtp", None),
    "smtps": ("smtp", "EMAIL_USE_TLS"),
    "smtp+tls": ("smtp", "EMAIL_USE_TLS"),
    "smtp+ssl": ("smtp", "EMAIL_USE_SSL"),
    "consolemail": ("console", None),
    "filemail": ("filebased", None),
    "memorymail": ("locmem", None),
    "dummymail": ("dummy", None),
}


def mail_settings(address: str) -> dict[str, Any]:
    """Turn an address such as smtp+tls://USER:PASSWORD@HOST:587 into Django's settings."""
    url = urlsplit(address)
    if url.scheme not in _SCHEMES:
        raise ImproperlyConfigured(
            "BATAO_EMAIL_URL must be like smtp+tls://USER:PASSWORD@HOST:587."
        )
    backend, encryption = _SCHEMES[url.scheme]
    found: dict[str, Any] = {
        "EMAIL_BACKEND": f"django.core.mail.backends.{backend}.EmailBackend",
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": url.port,
        "EMAIL_HOST_USER": url.username and unquote(url.username),
        "EMAIL_HOST_PASSWORD": url.password and unquote(url.password),
        "EMAIL_FILE_PATH": unquote_plus(url.path[1:]),
    }
    if encryption:
        found[encryption] = True
    for name, (value, *_) in parse_qs(url.query).items():
        if name.upper() in ("EMAIL_USE_TLS", "EMAIL_USE_SSL"):
            found[name.upper()] = int(value) if value.isdecimal() else value
    return found


SENDS_MAIL = bool(environment.email_url())
if SENDS_MAIL:
    vars().update(mail_settings(environment.email_url()))
DEFAULT_FROM_EMAIL = os.environ.get("BATAO_EMAIL_FROM", "batao@localhost")
EMAIL_TIMEOUT = 10
