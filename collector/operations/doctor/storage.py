"""Checks that files can be written, read and erased, by Batao and by nobody else."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.core.files.base import ContentFile

from collector.core.storage import store
from collector.core.storage.base import Refused, Store
from collector.core.storage.bucket import (
    ABORT_UPLOAD,
    DELETE_VERSION,
    LIST_UPLOADS,
    LIST_VERSIONS,
    BucketStorage,
    NotOffered,
)
from collector.operations.doctor.findings import Finding, fault, ok, warning
from collector.operations.leftovers import DOCTORS_FILE, only_hidden
from collector.recordings.models import Recording

PROBE = b"batao doctor"
GB = 10**9
FIX = (
    "Check that the bucket exists, BATAO_S3_ENDPOINT, and that AWS_ACCESS_KEY_ID has the policy in "
    "docs/admin/deployment.md."
    if settings.S3_BUCKET
    else "Let this user write to the folder files in BATAO_DATA_DIR."
)
# SeaweedFS has a permission for each of these, where AWS takes s3:PutObject for all three.
BEGIN_UPLOAD, SEND_PART = "s3:CreateMultipartUpload", "s3:UploadPart"
COMPLETE_UPLOAD = "s3:CompleteMultipartUpload"
KEPT_VERSIONS = "erased takes stay readable as old versions"
KEPT_PARTS = "the parts of an archive that a killed worker was writing cannot be erased"
HARMS = {
    LIST_VERSIONS: KEPT_VERSIONS,
    DELETE_VERSION: KEPT_VERSIONS,
    LIST_UPLOADS: KEPT_PARTS,
    ABORT_UPLOAD: KEPT_PARTS,
    **dict.fromkeys([BEGIN_UPLOAD, SEND_PART, COMPLETE_UPLOAD], "no large file can be stored"),
}
LINK_FIX = (
    "Set BATAO_S3_PUBLIC_ENDPOINT to the https address at which browsers reach the bucket, "
    "or to `none` to send files through Batao."
)


def check_storage() -> Iterator[Finding]:
    """Write, overwrite, read and erase a test file, and look for what is left of it.

    In a bucket, also try each permission, and anonymous and signed links.
    """
    files, name = store(), f"{DOCTORS_FILE}{uuid.uuid4()}"
    if isinstance(files, BucketStorage):
        yield from _BucketTrial(files, name).findings()
        return
    try:
        intact = _write_twice_and_read(files, name)
    finally:
        files.delete(name)
    yield _verdict(intact and not files.exists(name), settings.MEDIA_ROOT)


def check_erasures() -> Iterator[Finding]:
    """Flag deleted takes whose files could only be hidden."""
    if hidden := only_hidden().count():
        yield fault(
            f"Deleted takes of which the bucket keeps old versions: {hidden:,}.",
            "Allow what the key lacks, then run `batao audit --quick --repair`.",
        )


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


@dataclass
class _BucketTrial:
    """Tries all that Batao asks of a bucket on one test file, and goes on past each refusal."""

    bucket: BucketStorage
    name: str
    refused: set[str] = field(default_factory=set)

    def findings(self) -> Iterator[Finding]:
        intact = None
        try:
            with self._trying():
                intact = _write_twice_and_read(self.bucket, self.name)
            if intact:
                yield from _check_private(self.bucket, self.name)
                yield from _check_link(self.bucket.signed_link(self.name, "text/plain"))
            self._try_uploads()
        finally:
            keeps_versions, is_gone = self._erase()
        for action in sorted(self.refused):
            is_needed = keeps_versions or action not in (LIST_VERSIONS, DELETE_VERSION)
            harm = HARMS.get(action, "takes cannot be stored, played or erased")
            when = "" if is_needed else "if versioning is ever turned on, "
            yield (fault if is_needed else warning)(
                f"The bucket refuses {action}, so {when}{harm}.",
                f"Allow {action} in the key's policy, which is in docs/admin/deployment.md."
                + " Object Lock must be off." * (action == DELETE_VERSION),
            )
        if self.refused <= (set() if keeps_versions else {LIST_VERSIONS, DELETE_VERSION}):
            versions = ", old versions and all," * keeps_versions
            yield _verdict(bool(intact) and is_gone, self.bucket.bucket, versions)

    def _try_uploads(self) -> None:
        """Finish one upload in parts and abort another. Leave a third, as a killed worker does."""
        bucket, name = self.bucket, self.name
        with self._trying(instead=BEGIN_UPLOAD):
            upload = bucket.begin_upload(name)
            with self._trying(instead=SEND_PART):
                sent = bucket.send_part(name, upload, 1, PROBE)
                with self._trying(instead=COMPLETE_UPLOAD):
                    bucket.complete_upload(name, upload, [sent])
            with self._trying():
                bucket.abort_upload(name, bucket.begin_upload(name))
                list(bucket.uploads(name))
                bucket.begin_upload(name)

    def _erase(self) -> tuple[bool, bool]:
        """Erase the file as a take is erased, after trying each step of that on its own.

        Return whether the bucket keeps versions, and whether nothing can be found of the file.
        """
        bucket, name, keeps_versions = self.bucket, self.name, False
        with self._trying():
            keeps_versions = bucket.hide(name)
        with self._trying():
            bucket.delete_version(name, "null")  # The one id that is valid in every bucket.
        with self._trying():
            bucket.delete(name)
        for whole_bucket in (bucket.versions, bucket.uploads):  # As the daily sweep lists it.
            with self._trying():
                next(whole_bucket(""), None)
        left: list[object] = []
        for listing in (bucket.named, bucket.versions, bucket.uploads):
            with self._trying():
                left.extend(listing(name))
        return keeps_versions, not left

    @contextmanager
    def _trying(self, instead: str = "") -> Iterator[None]:
        """Note a refusal, under the name `instead` if the key has been seen to write."""
        try:
            yield
        except NotOffered:
            pass
        except Refused as refusal:
            may_write = "s3:PutObject" not in self.refused
            self.refused.add(instead if instead and may_write else refusal.action)


def _write_twice_and_read(files: Store, name: str) -> bool:
    for content in (PROBE.upper(), PROBE):
        files.save(name, ContentFile(content))
    return b"".join(files.chunks(name)) == PROBE


def _verdict(passed: bool, where: object, versions: str = "") -> Finding:
    if passed:
        return ok(f"Wrote, overwrote, read and erased a file{versions} in {where}.")
    return fault("A test file came back changed, or some of it stayed after it was erased.", FIX)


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
