"""Reads the curated sheet of addresses and local files, each with a domain.

Addresses are checked here, so that the only text that reaches yt-dlp is a web address.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from collector.ingest.items import Problem
from qc.files.sheets import Column, InputError, Row, read_sheet
from qc.files.text import UNPRINTABLE

MAX_ADDRESS_LENGTH = 2000
NO_YT_DLP = "Addresses need yt-dlp. In Batao's folder, run: pip install '.[media]'"
HOST_ALIASES = {"youtu.be": "youtube.com", "youtube-nocookie.com": "youtube.com"}

MAX_ROWS = 100_000
SOURCE_HEADERS = ("url", "link", "address", "file", "path", "video", "channel", "playlist")
COLUMNS = (
    Column("source", SOURCE_HEADERS, ("url", "link")),
    Column("domain", ("topic", "category", "genre"), ("domain",)),
    Column("file", ("path", "local file", "file name"), required=False),
    Column("captions", ("caption file", "caption", "subtitles", "subtitle file"), required=False),
    Column("caption kind", ("captions kind", "caption type"), required=False),
    Column("turns", ("rttm", "rttm file"), required=False),
    Column("video id", ("media id",), required=False),
    Column("channel name", ("channel", "video channel", "uploader"), required=False),
)
CAPTION_KINDS = {"": "", "manual": "manual", "automatic": "automatic", "auto": "automatic"}
LIKE_AN_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|www\.|youtu\.be/|youtube\.com/", re.IGNORECASE)
INVISIBLE = " \t\u00a0\u200b\u200e\u200f\ufeff"


@dataclass(frozen=True)
class Entry:
    """One row of the sheet."""

    where: str
    name: str  # An address, or a path within the sheet's folder.
    domain: str
    is_address: bool
    captions: str = ""
    kind: str = ""
    turns: str = ""
    media_id: str = ""
    channel: str = ""


def read_entries(path: Path) -> Iterator[Entry | Problem]:
    """Yield an Entry for each distinct usable row, and a Problem for each faulty one."""
    with path.open("rb") as file:
        rows = read_sheet(path.name, file, COLUMNS, max_rows=MAX_ROWS)
    if not rows:
        raise InputError(f"{path.name} has no rows below its header.")
    seen: dict[str, Entry] = {}
    for row in rows:
        entry = _parse_entry(row)
        if fault := row.problem or _entry_fault(row, entry):
            yield Problem(entry.where, fault)
        elif (first := seen.setdefault(entry.name, entry)) is entry:
            yield entry
        elif first.domain != entry.domain:
            yield Problem(entry.where, f'{first.where} gave it the domain "{first.domain}"')


def can_fetch() -> bool:
    """Return whether yt-dlp is installed."""
    return find_spec("yt_dlp") is not None


def address_fault(address: str) -> str | None:
    """Return why an address may not be fetched, or None."""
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
    if len(address) > MAX_ADDRESS_LENGTH or len(parts.hostname) > 255:
        return f"an address can have {MAX_ADDRESS_LENGTH:,} characters at most"
    return None


def site_of(address: str) -> str:
    """Return the host that an address counts toward when visits are paced."""
    host = re.sub(r"^(www|m|music)\.", "", urlsplit(address).hostname or "")
    return HOST_ALIASES.get(host, host)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def _parse_entry(row: Row) -> Entry:
    name = (row["source"] or row["file"]).strip(INVISIBLE)
    is_address = bool(LIKE_AN_ADDRESS.match(name))
    if is_address:
        name = re.sub("(?i)^https?:", lambda scheme: scheme.group().lower(), name)
    # "News" and "news" are one domain in the statistics.
    domain = " ".join(row["domain"].strip(INVISIBLE).lower().split())
    kind = CAPTION_KINDS.get(row["caption kind"].lower(), "")
    about = (row["captions"], kind, row["turns"], row["video id"], row["channel name"])
    return Entry(f"line {row.line}", name, domain, is_address, *about)


def _entry_fault(row: Row, entry: Entry) -> str | None:
    """Return why a row cannot be used, or None."""
    if not entry.name:
        return "it names no address or file"
    if row["source"] and row["file"]:
        return "it names two sources; keep the address or the file"
    if not 0 < len(entry.domain) <= 100 or UNPRINTABLE.search(entry.domain):
        return "it needs a domain, of up to 100 printable characters"
    if row["caption kind"].lower() not in CAPTION_KINDS:
        return f'the caption kind is "{row["caption kind"]}", not manual or automatic'
    if not entry.is_address:
        is_plain = re.fullmatch(r"[\w.:@-]{0,120}", entry.media_id)
        return None if is_plain else "a video id has up to 120 letters, digits and . : @ - _"
    if entry.captions or entry.turns:
        return "a caption or RTTM file goes with a local file, not with an address"
    return address_fault(entry.name)
