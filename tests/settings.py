"""The real settings, pointed at a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["BATAO_DATA_DIR"] = tempfile.mkdtemp(prefix="batao-tests-")
atexit.register(shutil.rmtree, os.environ["BATAO_DATA_DIR"], ignore_errors=True)

from collector.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
