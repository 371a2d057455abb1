"""The S3 actions that a key can have, and a server that lacks some of the API."""

from contextlib import contextmanager

from botocore.exceptions import ClientError

BASIC = {"s3:ListBucket", "s3:GetObject", "s3:PutObject", "s3:DeleteObject"}
VERSIONS = {"s3:ListBucketVersions", "s3:DeleteObjectVersion"}
UPLOADS = {"s3:ListBucketMultipartUploads", "s3:AbortMultipartUpload"}
# Part of s3:PutObject on AWS, but not on SeaweedFS.
IN_PARTS = {"s3:CreateMultipartUpload", "s3:UploadPart", "s3:CompleteMultipartUpload"}
LEAST = BASIC | VERSIONS | UPLOADS | IN_PARTS


@contextmanager
def refusing_to_list_versions(bucket, code):
    """Answer as a server with no such API does, or one that asks for the permission.

    SeaweedFS asks for it only to list a whole bucket, and AWS for any listing.
    """

    def refuse(model, **_):
        raise ClientError({"Error": {"Code": code}}, model.name)

    bucket.client.meta.events.register("provide-client-params.s3.ListObjectVersions", refuse)
    try:
        yield
    finally:
        bucket.client.meta.events.unregister("provide-client-params.s3.ListObjectVersions", refuse)
