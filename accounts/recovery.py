"""A guest's way back to their speakers from another phone."""

from accounts import codes
from accounts.models import RecoveryCode, User
from accounts.tokens import digest

LENGTH = 16  # 77 bits: too many to search for, even with a copy of the digests.


def new_code(guest: User) -> str:
    """Replaces the guest's earlier code."""
    code = codes.new_code(LENGTH)
    RecoveryCode.objects.update_or_create(user=guest, defaults={"digest": digest(code)})
    return codes.grouped(code)


def guest_with(code: str) -> User | None:
    guests = User.objects.filter(is_guest=True, is_active=True)
    return guests.filter(recovery_code__digest=digest(codes.normalise(code))).first()
