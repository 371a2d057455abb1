"""Chooses where audio, pictures and archives are kept: the data folder, or a bucket."""

import os
from typing import Any

from collector.core import environment

MEDIA_ROOT = environment.data_dir() / "files"
S3_BUCKET = os.environ.get("BATAO_S3_BUCKET", "")
_FOLDER = {"BACKEND": "collector.core.storage.folder.FolderStorage"}
# boto3 finds the credentials: AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the machine's role.
_BUCKET = {
    "BACKEND": "collector.core.storage.bucket.BucketStorage",
    "OPTIONS": {
        "bucket": S3_BUCKET,
        "endpoint": environment.s3_endpoint(),
        "public_endpoint": environment.s3_public_endpoint(),
        "region": os.environ.get("BATAO_S3_REGION", ""),
    },
}
STORAGES: dict[str, Any] = {
    "default": _BUCKET if S3_BUCKET else _FOLDER,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
