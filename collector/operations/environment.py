"""Finds mistakes in the environment's settings before Django trips over them."""

import os
import zoneinfo
from collections.abc import Iterator
from urllib.parse import SplitResult, unquote, urlsplit

from collector.core import environment
from collector.jobs import lanes

WHOLE_NUMBERS = ("BATAO_PROXY_COUNT", "BATAO_WHISPER_THREADS")
WEB = ("http", "https")
MAIL = ("smtp", "smtps", "smtp+tls", "smtp+ssl", "consolemail", "filemail", "memorymail")
# For each: its schemes, and an example. A wrong value is never repeated: it can hold a password.
ADDRESSES = {
    "DATABASE_URL": (("postgresql", "postgres", "sqlite"), "postgresql://USER:PASSWORD@HOST/NAME"),
    "REDIS_URL": (("redis", "rediss"), "redis://:PASSWORD@HOST:6379/0"),
    "BATAO_EMAIL_URL": (MAIL, "smtp+tls://USER:PASSWORD@HOST:587"),
    "BATAO_S3_ENDPOINT": (WEB, "https://s3.example.org"),
    "BATAO_S3_PUBLIC_ENDPOINT": (WEB, "https://s3.example.org"),
}
SHORTEST_TOKEN = 16


def mistakes() -> Iterator[str]:
    try:
        environment.secret_key(environment.data_dir())
    except OSError as error:
        yield f"Cannot write the data folder ({error}). Set BATAO_DATA_DIR to another."
    zone = os.environ.get("BATAO_TIME_ZONE")
    if zone and zone not in zoneinfo.available_timezones():
        yield f"BATAO_TIME_ZONE must be like Asia/Kolkata, not {zone}."
    try:
        lanes.chosen(), lanes.limits(), lanes.lease_seconds()
    except ValueError as error:
        yield str(error)
    url = _parsed(os.environ.get("BATAO_URL") or "http://localhost")
    if not url or url.scheme not in WEB or not url.hostname or url.path.strip("/") or url.username:
        yield "BATAO_URL must be like https://speech.example.org, with no path."
    for name in WHOLE_NUMBERS:
        number = os.environ.get(name, "1")
        if not (number.isdecimal() and int(number) > 0):
            yield f"{name} must be a whole number, 1 or more."
    if 0 < len(os.environ.get("BATAO_METRICS_TOKEN", "")) < SHORTEST_TOKEN:
        yield f"BATAO_METRICS_TOKEN must have {SHORTEST_TOKEN} characters or more."
    yield from _mistaken_addresses()


def _mistaken_addresses() -> Iterator[str]:
    for name, (schemes, example) in ADDRESSES.items():
        value = os.environ.get(name)
        if not value or (name, value) == ("BATAO_S3_PUBLIC_ENDPOINT", "none"):
            continue
        url = _parsed(value)
        if not url or url.scheme not in schemes or (url.netloc and "@" in url.path + url.fragment):
            advice = " Percent-encode / ? # and @ in the password." if "@" in example else ""
            yield f"{name} must be like {example}.{advice}"


def _parsed(address: str) -> SplitResult | None:
    try:
        url = urlsplit(address)
        _ = url.port
    except ValueError:
        return None
    return url


def without_secrets(text: str) -> str:
    """For what a library says about a connection."""
    marks = ("SECRET", "TOKEN", "PASSWORD")
    secrets = [value for name, value in os.environ.items() if any(m in name for m in marks)]
    for name in ADDRESSES:
        if (url := _parsed(os.environ.get(name, ""))) and url.password:
            secrets += [url.password, unquote(url.password)]
    # Blanking a word of a letter or two would only garble the text.
    for secret in sorted((each for each in secrets if len(each) > 3), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
