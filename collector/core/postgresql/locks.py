"""Holds a lock across several transactions, in a way that also works behind a pooler."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

RETRY_S = 0.2


@contextmanager
def advisory_lock(database: Any, name: str) -> Iterator[None]:
    """Wait for the lock with this name, and hold it in a transaction on a second connection.

    Whoever waits holds nothing between tries, or the waiters could fill a small pool.
    """
    with closing(database.copy()) as holder, holder.cursor() as cursor:
        holder.set_autocommit(False)
        while True:
            cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext(%s))", [name])
            if cursor.fetchone()[0]:
                break
            holder.rollback()
            time.sleep(RETRY_S)
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
        holder.rollback()
