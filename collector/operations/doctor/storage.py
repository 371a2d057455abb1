"""Checks that files can be written, read and erased, by Batao and by nobody else."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.core.files.base import ContentFile

from collector.core.storage import store
from collector.core.storage.bucket import BucketStorage
from collector.operations.doctor.findings import Finding, fault, ok, warning
from collector.recordings.models import Recording

PROBE = b"batao doctor"
GB = 10**9
FIX = (
    "Check that the bucket exists, BATAO_S3_ENDPOINT, and that AWS_ACCESS_KEY_ID may list, read, "
    "write and delete in it."
    if settings.S3_BUCKET
    else "Let this user write to the folder files in BATAO_DATA_DIR."
)
LINK_FIX = (
    "Set BATAO_S3_PUBLIC_ENDPOINT to the https address at which browsers reach the bucket, "
    "or to `none` to send files through Batao."
)


def check_storage() -> Iterator[Finding]:
    """Write, read and erase a test file. In a bucket, also try anonymous and signed links to it."""
    # Among the takes, because a bucket's policy can differ from folder to folder.
    files, name = store(), f"originals/doctor-{uuid.uuid4()}"
    files.save(name, ContentFile(PROBE))
    try:
        intact = b"".join(files.chunks(name)) == PROBE
        if isinstance(files, BucketStorage):
            yield from _check_private(files, name)
            yield from _check_link(files.signed_link(name, "text/plain"))
    finally:
        files.delete(name)
    if intact and not files.exists(name):
        yield ok(f"Wrote, read and erased a file in {settings.S3_BUCKET or settings.MEDIA_ROOT}.")
    else:
        yield fault("A test file came back changed, or stayed after it was erased.", FIX)


def check_disk() -> Iterator[Finding]:
    """Check the free space in the data folder and in the temporary folder.

    Uploads pass through the temporary folder, even on their way to a bucket.
    """
    for folder in (settings.DATA_DIR, tempfile.gettempdir()):
        free = shutil.disk_usage(folder).free
        text = f"{free / GB:.1f} GB free in {folder}."
        if free >= 5 * GB:
            yield ok(text)
        else:
            yield (fault if free < GB else warning)(text, "Free some space, or add a larger disk.")


def check_shared() -> Iterator[Finding]:
    """Check that this machine sees the newest recording, and so shares the others' storage."""
    newest = Recording.objects.order_by("pk").last()
    if newest and not store().exists(newest.original_name):
        yield fault(
            "The newest recording is not in this machine's storage.",
            "Give every machine the same bucket or data folder. `batao audit` lists what is lost.",
        )
    elif newest:
        yield ok("This machine sees the newest recording.")


def _check_private(bucket: BucketStorage, name: str) -> Iterator[Finding]:
    own = bucket.client.generate_presigned_url("get_object", {"Bucket": bucket.bucket, "Key": name})
    links = filter(None, [own, bucket.signed_link(name, "text/plain")])
    if any(_fetch(unsigned) == PROBE for unsigned in {link.partition("?")[0] for link in links}):
        yield fault(
            "Anyone can read the bucket, with no key.",
            "Block public access: remove the bucket's anonymous policy and public ACLs.",
        )
    else:
        yield ok("The bucket refuses anonymous readers.")


def _check_link(link: str | None) -> Iterator[Finding]:
    if link is None:
        yield ok("Files reach browsers through Batao.")
        return
    url = urlsplit(link)
    where = f"Signed links point to {url.scheme}://{url.netloc}"
    if _is_internal(link) and settings.PUBLIC_URL and not _is_internal(settings.PUBLIC_URL):
        yield fault(f"{where}, which other people's browsers cannot reach.", LINK_FIX)
    elif url.scheme == "http" and settings.PUBLIC_URL.startswith("https:"):
        yield fault(f"{where}, which is not https.", LINK_FIX)
    elif (body := _fetch(link)) is None:
        yield warning(f"{where}, which this machine cannot reach.", LINK_FIX)
    elif body != PROBE:
        yield fault(f"{where}, which refuses them.", f"Check this machine's clock. {LINK_FIX}")
    else:
        yield ok(f"{where}, and work.")


def _is_internal(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    return "." not in host or host.startswith("127.")


def _fetch(link: str) -> bytes | None:
    try:
        return requests.get(link, timeout=2).content
    except requests.RequestException:
        return None
