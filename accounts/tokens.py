import hashlib
import secrets

from accounts.models import Token, User


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User) -> str:
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, digest=digest(secret))
    return secret


def find(secret: str) -> Token | None:
    tokens = Token.objects.select_related("user").filter(user__is_active=True)
    return tokens.filter(digest=digest(secret)).first()
