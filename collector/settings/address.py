"""Sets the addresses at which people reach this installation, and the HTTPS rules that follow."""

import os
from urllib.parse import urlsplit

from collector.core import environment

# The address that people use, when a proxy stands in front.
PUBLIC_URL = environment.public_url().rstrip("/")
PROXY_COUNT = environment.proxy_count()
# `batao serve --lan` puts this computer's addresses in the variable.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("BATAO_LAN_HOSTS", "").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on every subdomain, and for browsers' preload list. Batao serves one name,
    # and either would cut off a lab's other sites that still use plain HTTP.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
