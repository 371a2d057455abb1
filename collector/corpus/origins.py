"""What a release says of where imported audio came from. Never a path on the server."""

from collections.abc import Collection
from typing import TypedDict
from urllib.parse import urlsplit

from collector.recordings.models import Recording


class Origin(TypedDict):
    source: str  # A video's own id, or Batao's for anything else.
    source_address: str
    domain: str
    captions: str


RECORDED_HERE = Origin(source="", source_address="", domain="", captions="")


def origins_of(pks: Collection[int]) -> dict[int, Origin]:
    rows = Recording.objects.filter(pk__in=pks, source__isnull=False).values_list(
        "pk", "source", "source__media_id", "source__address", "origin__domain", "origin__captions"
    )
    return {
        pk: Origin(
            source=source_id(source, media_id, address),
            source_address=public_address(address),
            domain=domain or "",
            captions=captions or "",
        )
        for pk, source, media_id, address, domain, captions in rows
    }


def source_id(pk: int, media_id: str, address: str) -> str:
    """A local file's id can be its name, so only an id that has an address goes out."""
    return " ".join(media_id.split()) if media_id and public_address(address) else f"source-{pk}"


def public_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https"):
        return ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()  # No password.
