"""Reads the environment's variables, and finds mistakes in them before Django trips over one.

Every variable that is checked, or needed in more than one place, is read here. The lanes'
variables are named in jobs/lanes.py, and one that only fills a setting, beside that setting.
"""

import math
import os
import secrets
import tempfile
import zoneinfo
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

import platformdirs

from collector.core import redis_address

# Commands' options fall back on these too.
WHISPER_MODEL_VARIABLE, VOICE_MODEL_VARIABLE = "BATAO_WHISPER_MODEL", "BATAO_VOICE_MODEL"
WEB = ("http", "https")
MAIL = ("smtp", "smtps", "smtp+tls", "smtp+ssl", "consolemail", "filemail", "memorymail")
SHORTEST_TOKEN = 16
LIMITS_BELOW = 10**9


def data_dir() -> Path:
    """Return the data folder, and create it if it is not there."""
    folder = Path(os.environ.get("BATAO_DATA_DIR") or platformdirs.user_data_dir("batao"))
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    """Return the key that is kept in a data folder, and generate it the first time."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as partial:
            partial.write(secrets.token_urlsafe(50))
            partial.flush()
            os.fsync(partial.fileno())
            # A link never replaces: of two processes starting at once, both get the first key.
            with suppress(FileExistsError):
                os.link(partial.name, path)
    return path.read_text()


def public_url() -> str:
    return os.environ.get("BATAO_URL", "")


def database_url() -> str:
    return os.environ.get("DATABASE_URL", "")


def redis_url() -> str:
    return os.environ.get("REDIS_URL", "")


def email_url() -> str:
    return os.environ.get("BATAO_EMAIL_URL", "")


def s3_endpoint() -> str:
    return os.environ.get("BATAO_S3_ENDPOINT", "")


def s3_public_endpoint() -> str:
    return os.environ.get("BATAO_S3_PUBLIC_ENDPOINT", "")


def metrics_token() -> str:
    return os.environ.get("BATAO_METRICS_TOKEN", "")


def time_zone() -> str:
    return os.environ.get("BATAO_TIME_ZONE", "UTC")


def whisper_model() -> str:
    return os.environ.get(WHISPER_MODEL_VARIABLE, "")


def voice_model() -> str:
    return os.environ.get(VOICE_MODEL_VARIABLE, "")


def proxy_count() -> int:
    return _count("BATAO_PROXY_COUNT")


def limit(name: str, default: int) -> int:
    """Return a limit in seconds or megabytes. A blank variable means the default."""
    text = os.environ.get(name, "").strip() or str(default)
    return _whole_number(name, text, default, below=LIMITS_BELOW)


def mistakes() -> Iterator[str]:
    """Yield a sentence for each variable that is wrong. None repeats a value that may be secret."""
    try:
        secret_key(data_dir())
    except OSError as error:
        yield f"Cannot write the data folder ({error}). Set BATAO_DATA_DIR to another."
    if (zone := time_zone()) not in ("", "UTC") and zone not in zoneinfo.available_timezones():
        yield f"BATAO_TIME_ZONE must be like Asia/Kolkata, not {zone}."
    url = _parse_url(public_url() or "http://localhost")
    if not url or url.scheme not in WEB or not url.hostname or url.path.strip("/") or url.username:
        yield "BATAO_URL must be like https://speech.example.org, with no path."
    # qc reads the number of threads for itself, and does not check it.
    for read in (proxy_count, lambda: _count("BATAO_WHISPER_THREADS")):
        try:
            read()
        except ValueError as error:
            yield str(error)
    if 0 < len(metrics_token()) < SHORTEST_TOKEN:
        yield f"BATAO_METRICS_TOKEN must have {SHORTEST_TOKEN} characters or more."
    yield from _mistakes_in_addresses()


def without_secrets(text: str) -> str:
    """Blank the environment's passwords and keys in what a library says about a connection."""
    marks = ("SECRET", "TOKEN", "PASSWORD")
    found = [value for name, value in os.environ.items() if any(m in name for m in marks)]
    for address, _schemes, _example in _addresses().values():
        if (url := _parse_url(address)) and url.password:
            found += [url.password, unquote(url.password)]
    # Blanking a word of a letter or two would only garble the text.
    for secret in sorted((each for each in found if len(each) > 3), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def _count(name: str) -> int:
    """Return a count, which is 1 if the variable is not set. A blank one is a mistake."""
    return _whole_number(name, os.environ.get(name, "1"), 1)


def _whole_number(name: str, text: str, example: int, below: float = math.inf) -> int:
    if not (text.isdecimal() and 0 < int(text) < below):
        raise ValueError(f"{name} must be a whole number above 0, such as {example}.")
    return int(text)


def _addresses() -> dict[str, tuple[str, tuple[str, ...], str]]:
    """Return, for each service's address: its value, its schemes and an example."""
    return {
        "DATABASE_URL": (
            database_url(),
            ("postgresql", "postgres", "sqlite"),
            "postgresql://USER:PASSWORD@HOST/NAME",
        ),
        "REDIS_URL": (redis_url(), ("redis", "rediss"), "redis://:PASSWORD@HOST:6379/0"),
        "BATAO_EMAIL_URL": (email_url(), MAIL, "smtp+tls://USER:PASSWORD@HOST:587"),
        "BATAO_S3_ENDPOINT": (s3_endpoint(), WEB, "https://s3.example.org"),
        "BATAO_S3_PUBLIC_ENDPOINT": (s3_public_endpoint(), WEB, "https://s3.example.org"),
    }


def _mistakes_in_addresses() -> Iterator[str]:
    for name, (address, schemes, example) in _addresses().items():
        if not address or (name, address) == ("BATAO_S3_PUBLIC_ENDPOINT", "none"):
            continue
        url = _parse_url(address)
        if not url or url.scheme not in schemes or (url.netloc and "@" in url.path + url.fragment):
            advice = " Percent-encode / ? # and @ in the password." if "@" in example else ""
            yield f"{name} must be like {example}.{advice}"
        elif name == "REDIS_URL":
            try:
                redis_address.read(address)
            except ValueError as error:
                yield str(error)


def _parse_url(address: str) -> SplitResult | None:
    try:
        url = urlsplit(address)
        _ = url.port
    except ValueError:
        return None
    return url
