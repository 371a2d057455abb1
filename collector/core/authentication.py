"""Signs in API requests that carry a bearer token."""

from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts import tokens
from accounts.models import Token, User
from collector.core.prepared import prepared

_valid = prepared(tokens.valid)


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = next(iter(_valid(tokens.digest(key))), None)
        if token is None:
            raise AuthenticationFailed(_("This sign-in is no longer valid. Sign in again."))
        tokens.note_use(token)
        return token.user, token
