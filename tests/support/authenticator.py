"""The app on a phone, by cryptography's TOTP and not by the code under test."""

import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP


def code_for(key):
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()
