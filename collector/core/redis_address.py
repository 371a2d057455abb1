"""Reads REDIS_URL. Left to itself, Celery would check no certificate for `rediss://`."""

import os
import ssl
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

PATHS = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
TEXTS = ("ssl_ca_data", "ssl_ciphers", "ssl_password")
# Each choice's words. They are read in any case, and with or without "CERT_" in front.
CHOICES: dict[str, dict[str, Any]] = {
    "ssl_cert_reqs": {
        "required": ssl.CERT_REQUIRED,
        "optional": ssl.CERT_REQUIRED,  # The same thing, to a client.
        "none": ssl.CERT_NONE,
    },
    "ssl_check_hostname": dict.fromkeys(("true", "yes", "1"), True)
    | dict.fromkeys(("false", "no", "0"), False),
}
VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


class RedisAddress(NamedTuple):
    url: str  # Without its options.
    tls: dict[str, Any]  # Arguments for redis-py's SSLConnection. Empty for `redis://`.

    @property
    def skips_verification(self) -> bool:
        """Whether it uses TLS, but would take a certificate that is not the server's."""
        return bool(self.tls) and not VERIFIED.items() <= self.tls.items()


def read(address: str) -> RedisAddress:
    """Split an address from its TLS options. Raise ValueError if one of them is wrong."""
    url = urlsplit(address)
    if not (url.path.strip("/") or "0").isdecimal():
        raise ValueError("REDIS_URL must end in the number of a database, such as /0.")
    options = {name: _option(name, text) for name, text in parse_qsl(url.query)}
    if options and url.scheme != "rediss":
        raise ValueError("REDIS_URL has options for TLS, so it must start with rediss://.")
    tls = VERIFIED | options if url.scheme == "rediss" else {}
    return RedisAddress(address.partition("?")[0], tls)


def _option(name: str, text: str) -> Any:
    if name in CHOICES:
        word = text.lower().removeprefix("cert_")
        if word not in CHOICES[name]:
            raise ValueError(f"In REDIS_URL, {name} must be one of: {', '.join(CHOICES[name])}.")
        return CHOICES[name][word]
    if name not in PATHS + TEXTS:
        known = ", ".join([*CHOICES, *PATHS, *TEXTS])
        raise ValueError(f"REDIS_URL has an option that Batao does not know. It takes: {known}.")
    if name in PATHS and not os.access(text, os.R_OK):
        raise ValueError(f"In REDIS_URL, {name} names {text}, which cannot be read.")
    return text
