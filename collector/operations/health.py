"""Whether this web server can keep a take. Redis is not needed for that: jobs wait in rows."""

import time
from functools import lru_cache

from django.db import Error, connection

from collector.storage import store

REMEMBER_S = 2


def readiness() -> dict[str, bool]:
    """Anyone may ask, so an answer is reused for a moment."""
    return _readiness(int(time.monotonic() / REMEMBER_S))


@lru_cache(maxsize=1)
def _readiness(_moment: int) -> dict[str, bool]:
    return {"database": _database_answers(), "storage": _storage_answers()}


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return False
    return True


def _storage_answers() -> bool:
    try:
        next(store().walk("no-such-folder"), None)
    except OSError:
        return False
    return True
