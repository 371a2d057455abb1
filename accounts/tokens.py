import hashlib
import secrets

from django.db.models import QuerySet

from accounts.models import Token, User


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User, purpose: str = Token.Purpose.SPEAKER) -> str:
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, purpose=purpose, digest=digest(secret))
    return secret


def valid(hashed: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(user__is_active=True, digest=hashed)


def find(secret: str) -> Token | None:
    return valid(digest(secret)).first()


def revoke(secret: str) -> None:
    Token.objects.filter(digest=digest(secret)).delete()
