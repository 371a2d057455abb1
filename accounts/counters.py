"""allauth counts attempts and used codes in Django's cache, which here is a database table."""

from django.utils.crypto import salted_hmac


def cache_key(key: str, prefix: str, version: int) -> str:
    """allauth's keys hold network addresses and one-time codes, which must not be stored."""
    return salted_hmac("cache key", f"{prefix}:{version}:{key}", algorithm="sha256").hexdigest()
