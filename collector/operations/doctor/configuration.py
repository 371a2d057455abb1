"""Settings that are well formed, but unsafe or at odds with the other machines."""

import os
from collections.abc import Iterator

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core import signing
from django.core.checks.security.base import check_secret_key as weak_key_warnings
from django.utils.crypto import salted_hmac

from collector.operations.doctor.findings import Finding, fault, ok, warning

ONE_KEY = (
    "Give every machine the same BATAO_SECRET_KEY: the one in use before, which is in the first "
    "machine's data folder as secret-key unless you set it yourself."
)


def check() -> Iterator[Finding]:
    if settings.PUBLIC_URL.startswith("http:"):
        yield fault(
            "BATAO_URL is not https, so phones will not open their microphones.",
            "Put a proxy with a certificate in front, and set BATAO_URL to its https address.",
        )
    else:
        yield ok(f"Reached at {settings.PUBLIC_URL or 'localhost only (BATAO_URL is not set)'}.")
    if weak_key_warnings(None):
        yield fault(
            "BATAO_SECRET_KEY is short enough to guess.",
            "Use 50 random characters or more, such as from `openssl rand -hex 32`.",
        )
    if not settings.S3_BUCKET and os.environ.get("BATAO_S3_ENDPOINT"):
        yield warning("Files go to the data folder, not to S3.", "Set BATAO_S3_BUCKET too.")
    if settings.SENDS_MAIL and settings.DEFAULT_FROM_EMAIL.endswith("@localhost"):
        yield warning("Mail from batao@localhost will be refused.", "Set BATAO_EMAIL_FROM.")


def check_secret_key() -> Iterator[Finding]:
    """Sessions are signed, so the latest ones show which keys the web servers really use."""
    latest = Session.objects.order_by("-expire_date").values_list("session_data", flat=True)
    ours = [_signed_here(data) for data in latest[:20]]
    mark = salted_hmac("doctor", "", algorithm="sha256").hexdigest()[:8]
    if ours and not ours[0]:
        yield fault(f"The latest sign-in used another key than this machine's ({mark}).", ONE_KEY)
    elif not all(ours):
        yield warning(f"Some recent sign-ins used another key than this one ({mark}).", ONE_KEY)
    else:
        yield ok(f"Its mark is {mark}. Every machine must show the same.")


def _signed_here(session_data: str) -> bool:
    try:
        signing.Signer(salt=SessionStore().key_salt).unsign(session_data)
    except signing.BadSignature:
        return False
    return True
