"""Defines the refusals: why an action was not done, as a code for programs and a sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from qc.files import InputError


class Refusal(Exception):
    status = 400
    retry_after_s = 0

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotAllowed(Refusal):
    status = 403


class Conflict(Refusal):
    status = 409


class Gone(Refusal):
    status = 410


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    status = 429

    def __init__(self, code: str, message: str, retry_after_s: int) -> None:
        super().__init__(code, message)
        self.retry_after_s = retry_after_s


class Outage(Refusal):
    """A failure of something of ours. The same action can succeed later."""

    status = 503
    retry_after_s = 10


@contextmanager
def refusing_bad_input(code: str) -> Iterator[None]:
    """Turn a reader's `InputError` into a refusal with this code and the same message."""
    try:
        yield
    except InputError as error:
        raise Refusal(code, str(error)) from error
