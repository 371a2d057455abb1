"""The real settings, with every address of Google's and Facebook's pointed at the stand-in."""

import os

from collector.settings import *  # noqa: F403
from collector.settings import SOCIALACCOUNT_PROVIDERS

_url = os.environ["STAND_IN_URL"]
SOCIALACCOUNT_PROVIDERS["google"] |= {
    "AUTHORIZE_URL": f"{_url}/authorize",
    "ACCESS_TOKEN_URL": f"{_url}/exchange",
    "IDENTITY_URL": f"{_url}/me",
    "CERTS_URL": f"{_url}/certs",
    "ID_TOKEN_ISSUER": _url,
}
SOCIALACCOUNT_PROVIDERS["facebook"] |= {"AUTHORIZE_URL": f"{_url}/authorize", "GRAPH_API_URL": _url}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
