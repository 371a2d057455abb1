"""Keeps files in a private S3 bucket. A saved file is whole, or it is not there.

A bucket can keep a deleted file as an old version, and an unfinished upload as parts. Deleting
removes both, as far as the key may.
"""

import base64
import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.utils.http import content_disposition_header

from collector.core.storage.base import CHUNK, OnlyHidden, Refused, Store, Stored

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.type_defs import CompletedPartTypeDef

LINK_LIFE_S = 300
# S3 takes 10,000 parts, so a file can reach 640 GB.
PART_BYTES = 64 * 2**20
IN_MEMORY_BYTES = 16 * 2**20
LIST_VERSIONS, DELETE_VERSION = "s3:ListBucketVersions", "s3:DeleteObjectVersion"
LIST_UPLOADS, ABORT_UPLOAD = "s3:ListBucketMultipartUploads", "s3:AbortMultipartUpload"
# The permission that each request needs, where it is not named after the request.
ACTIONS = {
    "HeadObject": "s3:GetObject",
    "ListObjectsV2": "s3:ListBucket",
    "ListObjectVersions": LIST_VERSIONS,
    "ListMultipartUploads": LIST_UPLOADS,
    "CreateMultipartUpload": "s3:PutObject",
    "UploadPart": "s3:PutObject",
    "CompleteMultipartUpload": "s3:PutObject",
}
# What servers answer to a request that they do not have.
NOT_OFFERED = ("NotImplemented", "501", "MethodNotAllowed", "405")


class Version(NamedTuple):
    """One version of a file, or a delete marker."""

    file: Stored
    id: str
    is_marker: bool
    is_latest: bool


class NotOffered(OSError):
    """The server lacks this part of the S3 API."""


class BucketStorage(Store):
    def __init__(
        self, bucket: str, endpoint: str = "", region: str = "", public_endpoint: str = ""
    ) -> None:
        self.bucket, self.endpoint, self.region = bucket, endpoint, region
        self.public_endpoint = public_endpoint or endpoint

    @property
    def client(self) -> "S3Client":
        return _client(self.endpoint, self.region, os.getpid())

    def _save(self, name: str, content: IO[bytes]) -> str:
        content.seek(0)
        parts = _parts(content)
        first = next(parts, b"")
        if len(first) < PART_BYTES:
            with _as_os_errors(name):
                self.client.put_object(Bucket=self.bucket, Key=name, **_body_with_md5(first))
        else:
            self._save_in_parts(name, chain([first], parts))
        return name

    def _save_in_parts(self, name: str, parts: Iterator[bytes]) -> None:
        # Not boto3's own transfer: it reads on other threads, and our streams use the database.
        upload = self.begin_upload(name)
        try:
            sent = [self.send_part(name, upload, *numbered) for numbered in enumerate(parts, 1)]
            self.complete_upload(name, upload, sent)
        except BaseException:
            with suppress(OSError):  # The first error is the one to tell.
                self.abort_upload(name, upload)
            raise

    def begin_upload(self, name: str) -> str:
        with _as_os_errors(name):
            return self.client.create_multipart_upload(Bucket=self.bucket, Key=name)["UploadId"]

    def send_part(self, name: str, upload: str, number: int, part: bytes) -> "CompletedPartTypeDef":
        with _as_os_errors(name):
            answer = self.client.upload_part(
                Bucket=self.bucket,
                Key=name,
                UploadId=upload,
                PartNumber=number,
                **_body_with_md5(part),
            )
        return {"PartNumber": number, "ETag": answer["ETag"]}

    def complete_upload(self, name: str, upload: str, sent: list["CompletedPartTypeDef"]) -> None:
        with _as_os_errors(name):
            self.client.complete_multipart_upload(
                Bucket=self.bucket, Key=name, UploadId=upload, MultipartUpload={"Parts": sent}
            )

    def _open(self, name: str, mode: str = "rb") -> File:
        # Whole and first: a decoder would take a broken connection for the end of the audio.
        copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        copy.writelines(self.chunks(name))
        file = File(copy, name)
        file.size = copy.tell()
        copy.seek(0)
        return file

    def chunks(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        span: dict[str, Any] = {}
        if start or stop:
            span["Range"] = f"bytes={start}-{'' if stop is None else stop - 1}"
        with _as_os_errors(name):
            body = self.client.get_object(Bucket=self.bucket, Key=name, **span)["Body"]
            with closing(body):
                yield from body.iter_chunks(CHUNK)

    def walk(self, folder: str = "") -> Iterator[Stored]:
        return self.named(folder and f"{folder}/")

    def named(self, prefix: str) -> Iterator[Stored]:
        """Yield every file whose name starts with `prefix`."""
        with _as_os_errors(prefix):
            pages = self.client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self.bucket, Prefix=prefix):
                for item in page.get("Contents", []):
                    yield Stored(item["Key"], item["Size"], item["LastModified"])

    def size(self, name: str) -> int:
        with _as_os_errors(name):
            return self.client.head_object(Bucket=self.bucket, Key=name)["ContentLength"]

    def exists(self, name: str) -> bool:
        try:
            self.size(name)
        except FileNotFoundError:
            return False
        return True

    def delete(self, name: str) -> None:
        """Erase a file with its versions and parts. Raise OnlyHidden if some are known to stay."""
        marked = self.hide(name)
        try:
            try:
                self._delete_versions(name, marked)
            finally:
                self._abort_uploads(name)
        except Refused as refusal:
            raise OnlyHidden(refusal.action, name) from refusal

    def hide(self, name: str) -> bool:
        """Delete a file by its name alone. Return whether the bucket says that it kept versions."""
        with _as_os_errors(name):
            return self.client.delete_object(Bucket=self.bucket, Key=name).get(
                "DeleteMarker", False
            )

    def _delete_versions(self, name: str, marked: bool) -> None:
        try:
            versions = [it for it in self.versions(name) if it.file.name == name]
        except (Refused, NotOffered) as error:
            if marked:
                raise Refused(LIST_VERSIONS, name) from error
            return
        # Markers last: without its marker, an old version is the file again.
        for version in sorted(versions, key=lambda it: it.is_marker):
            self.delete_version(name, version.id)

    def versions(self, prefix: str) -> Iterator[Version]:
        """Yield every version and delete marker of the names that start with `prefix`."""
        with _as_os_errors(prefix):
            pages = self.client.get_paginator("list_object_versions")
            for page in pages.paginate(Bucket=self.bucket, Prefix=prefix):
                for it in page.get("Versions", []):
                    file = Stored(it["Key"], it["Size"], it["LastModified"])
                    yield Version(file, it["VersionId"], False, it["IsLatest"])
                for marker in page.get("DeleteMarkers", []):
                    file = Stored(marker["Key"], 0, marker["LastModified"])
                    yield Version(file, marker["VersionId"], True, marker["IsLatest"])

    def delete_version(self, name: str, version: str) -> None:
        with suppress(FileNotFoundError), _as_os_errors(name, DELETE_VERSION):
            self.client.delete_object(Bucket=self.bucket, Key=name, VersionId=version)

    def remains(self, folder: str = "") -> Iterator[Stored]:
        with suppress(NotOffered):
            versions = self.versions(folder and f"{folder}/")
            yield from (it.file for it in versions if it.is_marker and it.is_latest)

    def uploads(self, prefix: str) -> Iterator[tuple[Stored, str]]:
        """Yield each unfinished upload to a name that starts with `prefix`, and its id."""
        with _as_os_errors(prefix):
            pages = self.client.get_paginator("list_multipart_uploads")
            for page in pages.paginate(Bucket=self.bucket, Prefix=prefix):
                for it in page.get("Uploads", []):
                    # SeaweedFS gives no date, and an upload of unknown age may be running.
                    begun_at = it.get("Initiated", datetime.now(UTC))
                    yield Stored(it["Key"], 0, begun_at), it["UploadId"]

    def abort_upload(self, name: str, upload: str) -> None:
        with suppress(FileNotFoundError), _as_os_errors(name):
            self.client.abort_multipart_upload(Bucket=self.bucket, Key=name, UploadId=upload)

    def unfinished(self, folder: str = "") -> Iterator[Stored]:
        with suppress(NotOffered):
            yield from (file for file, _upload in self.uploads(folder and f"{folder}/"))

    def _abort_uploads(self, name: str) -> None:
        try:
            uploads = [upload for file, upload in self.uploads(name) if file.name == name]
        except (Refused, NotOffered):
            return  # Nearly always there are none. The doctor names the permission.
        for upload in uploads:
            self.abort_upload(name, upload)

    def signed_link(self, name: str, content_type: str, save_as: str = "") -> str | None:
        if self.public_endpoint == "none":
            return None
        wanted = {
            "Bucket": self.bucket,
            "Key": name,
            "ResponseContentType": content_type,
            "ResponseCacheControl": "private, no-store",
        }
        if save_as:
            wanted["ResponseContentDisposition"] = content_disposition_header(True, save_as) or ""
        with _as_os_errors(name):
            signer = _client(self.public_endpoint, self.region, os.getpid())
            return signer.generate_presigned_url("get_object", wanted, ExpiresIn=LINK_LIFE_S)


@cache
def _client(endpoint: str, region: str, _pid: int) -> "S3Client":
    """Return this process's client. A forked worker must not share its parent's connections."""
    config = Config(
        connect_timeout=3,
        read_timeout=30,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=32,
        signature_version="s3v4",
        s3={"addressing_style": "path" if endpoint else "virtual"},
        # Many compatible servers lack the newer checksums; all of them check Content-MD5.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return boto3.Session().client(
        "s3", endpoint_url=endpoint or None, region_name=region or None, config=config
    )


@contextmanager
def _as_os_errors(name: str, action: str = "") -> Iterator[None]:
    """Raise boto3's errors as the OSErrors that a folder would give.

    `action` is the permission to name in a refusal, where the kind of request does not tell.
    """
    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code", "")
        if code in ("NoSuchKey", "NoSuchVersion", "NoSuchUpload", "404"):
            raise FileNotFoundError(errno.ENOENT, "no such file in the bucket", name) from error
        if code in ("AccessDenied", "403"):
            request = error.operation_name
            raise Refused(action or ACTIONS.get(request, f"s3:{request}"), name) from error
        kind = NotOffered if code in NOT_OFFERED else OSError
        raise kind(errno.EIO, f"the bucket answered {code}", name) from error
    except BotoCoreError as error:
        raise OSError(errno.EIO, type(error).__name__, name) from error


def _body_with_md5(body: bytes) -> dict[str, Any]:
    digest = hashlib.md5(body, usedforsecurity=False).digest()
    return {"Body": body, "ContentMD5": base64.b64encode(digest).decode()}


def _parts(content: IO[bytes]) -> Iterator[bytes]:
    """Split a stream into parts. All but the last are full, since S3 refuses small ones."""
    part = bytearray()
    while block := content.read(min(CHUNK, PART_BYTES - len(part))):
        part += block
        if len(part) == PART_BYTES:
            yield bytes(part)
            part.clear()
    if part:
        yield bytes(part)
