"""Hashes the keys of Django's cache, where allauth counts attempts and used codes.

The cache is a database table, and allauth's keys hold network addresses and one-time codes, which
must not be stored.
"""

from django.utils.crypto import salted_hmac


def cache_key(key: str, prefix: str, version: int) -> str:
    return salted_hmac("cache key", f"{prefix}:{version}:{key}", algorithm="sha256").hexdigest()
