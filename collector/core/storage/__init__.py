"""Keeps files in the data folder or in an S3 bucket, behind one interface."""

from typing import cast

from django.core.files.storage import storages

from collector.core.storage.base import Store


def store() -> Store:
    """Return the storage that this installation uses."""
    return cast(Store, storages["default"])
