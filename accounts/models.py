"""Defines users, their bearer tokens and guests' recovery codes."""

from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models


class UserManager(BaseUserManager["User"]):
    def create_guest(self) -> "User":
        return self.create_user(None, is_guest=True)

    def create_user(self, email: str | None, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_superuser=True, **fields)


class User(AbstractBaseUser, PermissionsMixin):
    """Whoever is signed in. A superuser runs the installation, and so every campaign on it."""

    email = models.EmailField(unique=True, null=True, blank=True)
    name = models.CharField(max_length=120, blank=True)
    is_guest = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    sign_outs = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[UserManager] = UserManager()

    def __str__(self) -> str:
        return self.name or self.email or f"User {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save the user. A new password revokes all their tokens."""
        # Null, not "", so that many users can lack an address.
        self.email = self.email.lower() if self.email else None
        # Django sets `_password` for a new password, but not when it only strengthens a hash.
        password_changed = not self._state.adding and getattr(self, "_password", None) is not None
        super().save(*args, **kwargs)
        if password_changed:
            self.tokens.all().delete()

    def sign_out_everywhere(self, except_token: str = "") -> None:
        """End every session, and revoke every token but the one whose digest is given."""
        self.sign_outs += 1
        self.save(update_fields=["sign_outs"])
        self.tokens.exclude(digest=except_token).delete()

    def get_session_auth_hash(self) -> str:
        """Return a hash that changes on signing out everywhere, so Django ends older sessions."""
        return f"{super().get_session_auth_hash()}{self.sign_outs or ''}"


class Token(models.Model):
    """A bearer token. Only its digest is kept, so a copy of the database signs nobody in."""

    class Purpose(models.TextChoices):
        SPEAKER = "speaker"  # Handed to the recorder: reaches the user's speakers and no more.
        ACCOUNT = "account"  # From an app's sign-in.

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.SPEAKER)
    created_at = models.DateTimeField(auto_now_add=True)


class RecoveryCode(models.Model):
    """The digest of the code that signs a guest in on another phone."""

    user = models.OneToOneField(User, models.CASCADE, related_name="recovery_code")
    digest = models.CharField(max_length=64, unique=True)
