"""Where people reach this installation."""

import os
from urllib.parse import urlsplit

# The address that people use, when a proxy stands in front.
PUBLIC_URL = os.environ.get("BATAO_URL", "").rstrip("/")
PROXY_COUNT = int(os.environ.get("BATAO_PROXY_COUNT", "1"))
# `batao serve --lan` puts this computer's addresses in the variable.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("BATAO_LAN_HOSTS", "").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
