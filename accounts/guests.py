"""Finds a browser's guest, who stands for everyone on that phone who has no account."""

from django.contrib.auth import get_user
from django.http import HttpRequest

from accounts.models import User

GUEST_KEY = "former_guest"  # Where an account's session keeps the guest of the same browser.


def phone_guest(request: HttpRequest) -> User | None:
    """Return this browser's guest, whether or not an account is signed in beside it."""
    user = get_user(request)
    if not isinstance(user, User):
        return None
    if user.is_guest:
        return user
    return User.objects.filter(is_guest=True, pk=request.session.get(GUEST_KEY, 0)).first()
