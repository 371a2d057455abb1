"""The only text that reaches yt-dlp is a web address."""

import hashlib
import re
from urllib.parse import urlsplit

MAX_LENGTH = 2000
ALIASES = {"youtu.be": "youtube.com", "youtube-nocookie.com": "youtube.com"}


def fault_of(address: str) -> str | None:
    try:
        parts = urlsplit(address)
        _ = parts.port
    except ValueError:
        return "it is not a valid address"
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return "an address must start with http:// or https://"
    if " " in address or not address.isprintable():
        return "an address cannot hold spaces or line breaks; give each its own row"
    if parts.username is not None:
        return "an address cannot hold a user name or password, since releases list it"
    if len(address) > MAX_LENGTH or len(parts.hostname) > 255:
        return f"an address can have {MAX_LENGTH:,} characters at most"
    return None


def site_of(address: str) -> str:
    host = re.sub(r"^(www|m|music)\.", "", urlsplit(address).hostname or "")
    return ALIASES.get(host, host)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()
