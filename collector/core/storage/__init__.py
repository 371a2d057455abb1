"""Where files are kept: the data folder, or an S3 bucket."""

from typing import cast

from django.core.files.storage import storages

from collector.core.storage.base import Store


def store() -> Store:
    return cast(Store, storages["default"])
