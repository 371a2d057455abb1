"""Creates an installation's first coordinator through a one-time link."""

from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import User


def setup_key() -> str | None:
    """Return the link's secret, or None once a superuser exists."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first coordinator", "", algorithm="sha256").hexdigest()[:32]


def key_is_valid(key: str) -> bool:
    expected = setup_key()
    return expected is not None and constant_time_compare(key, expected)


@transaction.atomic
def create(key: str, name: str, email: str, password: str) -> User | None:
    """Create the first superuser. Return None if the key is wrong or already used."""
    if not key_is_valid(key):
        return None
    return User.objects.create_superuser(email, password, name=name)
