"""The real settings, pointed at a data folder that is thrown away.

With TEST_DATABASE=postgresql, tests/conftest.py starts the server that is named here.
"""

import atexit
import os
import shutil
import socket
import tempfile

os.environ["BATAO_DATA_DIR"] = tempfile.mkdtemp(prefix="batao-tests-")
atexit.register(shutil.rmtree, os.environ["BATAO_DATA_DIR"], ignore_errors=True)

from collector.settings import *  # noqa: E402, F403

if os.environ.get("TEST_DATABASE") == "postgresql":
    with socket.create_server(("127.0.0.1", 0)) as probe:
        where = {"HOST": "127.0.0.1", "PORT": probe.getsockname()[1]}
    names = {"ENGINE": "collector.core.postgresql", "NAME": "batao", "USER": "batao"}
    DATABASES = {"default": names | where}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Looks for a static file when it is asked for. Otherwise every new test client lists them all.
WHITENOISE_AUTOREFRESH = True
