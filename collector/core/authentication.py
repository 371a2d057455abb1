"""Signs in API requests that carry a bearer token."""

from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts import tokens
from accounts.models import Token, User
from collector.core import sql
from collector.core.columns import Columns

TOKEN, USER = Columns(Token, "token"), Columns(User, "holder")
TOKEN_AND_USER = f"""
    SELECT {TOKEN}, {USER} FROM accounts_token token
    JOIN accounts_user holder ON holder.id = token.user_id
    WHERE token.digest = %s AND holder.is_active
"""


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if (token := find_token(key)) is None:
            raise AuthenticationFailed(_("This sign-in is no longer valid. Sign in again."))
        tokens.note_use(token)
        return token.user, token


def find_token(secret: str) -> Token | None:
    """Return the token with this secret, if its user is active."""
    for row in sql.rows(TOKEN_AND_USER, tokens.digest(secret)):
        token = TOKEN.first(row)
        token.user = USER.last(row)
        return token
    return None
