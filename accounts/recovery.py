"""Gives a guest a code that brings back their speakers on another phone."""

from accounts import codes
from accounts.models import RecoveryCode, User
from accounts.tokens import digest

LENGTH = 16  # 77 bits: too many to search for, even with a copy of the digests.


def new_code(guest: User) -> str:
    """Return a new recovery code for the guest, in place of any earlier one."""
    code = codes.new_code(LENGTH)
    RecoveryCode.objects.update_or_create(user=guest, defaults={"digest": digest(code)})
    return codes.grouped(code)


def find_guest(code: str) -> User | None:
    """Return the active guest whose recovery code this is, however it was typed."""
    guests = User.objects.filter(is_guest=True, is_active=True)
    return guests.filter(recovery_code__digest=digest(codes.normalise(code))).first()
