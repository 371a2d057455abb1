"""Defines users and their bearer tokens."""

from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.dispatch import Signal

# Sent with the `user` whose tokens have all been revoked, so that other ways in end with them.
signed_out_everywhere = Signal()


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
    # A guest stands for one phone. Under format 1, a recovery code put the guest on another too.
    on_several_phones = models.BooleanField(default=False, db_default=False)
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
            self._revoke_tokens()

    def sign_out_everywhere(self, except_token: str = "") -> None:
        """End every session, and revoke every token but the one whose digest is given."""
        self.sign_outs += 1
        self.save(update_fields=["sign_outs"])
        self._revoke_tokens(except_token)

    def _revoke_tokens(self, except_token: str = "") -> None:
        self.tokens.exclude(digest=except_token).delete()
        signed_out_everywhere.send(User, user=self)

    def get_session_auth_hash(self) -> str:
        """Return a hash that changes on signing out everywhere, so Django ends older sessions."""
        return f"{super().get_session_auth_hash()}{self.sign_outs or ''}"


class Token(models.Model):
    """A bearer token. Only its digest is kept, so a copy of the database signs nobody in."""

    class Purpose(models.TextChoices):
        SPEAKER = "speaker"  # Handed to the recorder: reaches the user's speakers and no more.
        ACCOUNT = "account"  # From an app's sign-in.
        SCRIPT = "script"  # Made by a coordinator, with whatever rights they have at each use.

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.SPEAKER)
    created_at = models.DateTimeField(auto_now_add=True)
    # Only a script's token has these two.
    name = models.CharField(max_length=60, blank=True, db_default="")
    last_used_at = models.DateTimeField(null=True)
