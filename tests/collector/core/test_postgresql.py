"""The backend behind a real PgBouncer in transaction mode, with two connections in its pool."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from django.db import OperationalError, ProgrammingError, connections, transaction
from django.db.utils import ConnectionHandler

from collector.core.limits.models import Usage
from collector.core.postgresql.locks import advisory_lock
from tests.support.hosted import PgBouncer
from tests.support.programs import Postgres

ROWS = 30_000
START = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def pooler():
    with Postgres(None, "fsync=off", "timezone=Asia/Kolkata") as postgres:
        postgres.sql(
            "CREATE TABLE limits_usage AS SELECT lpad(n::text, 500) AS key, n AS used, "
            f"'{START}'::timestamptz + n * interval '1s' AS expires_at "
            f"FROM generate_series(0, {ROWS - 1}) n"
        )
        with PgBouncer(postgres, pool_size=2) as running:
            yield running


@pytest.fixture
def connect(pooler, django_db_blocker):
    """Makes "pooled" a database that querysets can use."""

    def connect(engine="collector.core.postgresql"):
        where = {"HOST": "127.0.0.1", "PORT": pooler.port, "NAME": "postgres", "USER": "batao"}
        handler = ConnectionHandler({"default": {}, "pooled": {"ENGINE": engine, **where}})
        connections["pooled"] = handler["pooled"]
        return connections["pooled"]

    with django_db_blocker.unblock():
        yield connect
        connections["pooled"].close()
        del connections["pooled"]


def usages():
    return Usage.objects.using("pooled").order_by("used")


def test_djangos_own_backend_loses_its_cursor_here(connect):
    connect("django.db.backends.postgresql")
    with pytest.raises(
        (OperationalError, ProgrammingError), match=r"_django_curs.* does not exist"
    ):
        list(usages().iterator())


def test_a_large_table_is_read_in_little_memory_between_other_queries(connect):
    connect()
    tracemalloc.start()
    try:
        for count, (_key, used) in enumerate(usages().values_list("key", "used").iterator()):
            assert used == count
            if count % 10_000 == 0:
                assert usages().filter(used=used).update(used=used) == 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == ROWS - 1
    assert peak < ROWS * 500 / 2


def test_rows_are_the_same_in_a_transaction_and_after_an_error(connect):
    connect()
    few = usages().filter(used__lt=3).values_list("expires_at", flat=True)
    expected = [START + timedelta(seconds=n) for n in range(3)]
    with pytest.raises(ProgrammingError):
        list(usages().extra(where=["no_such_column"]).iterator())
    assert list(few.iterator()) == expected
    with transaction.atomic("pooled"):
        assert list(few.iterator()) == expected
    assert list(few.filter(used=-1).iterator()) == []


def test_a_lock_outlasts_transactions_and_waiters_leave_the_pool_free(connect, pooler):
    database, holders = connect(), []

    def take_turn():
        with closing(database.copy()) as own, advisory_lock(own, "turn"):
            holders.append(pooler.postgres.sql("SELECT 1 FROM pg_locks WHERE locktype='advisory'"))

    with ThreadPoolExecutor(3) as threads:
        with advisory_lock(database, "turn"):
            waiters = [threads.submit(take_turn) for _ in range(3)]
            assert not wait(waiters, 0.3).done
            assert usages().count() == ROWS
            assert holders == []
        assert [waiter.result(30) for waiter in waiters] == [None] * 3
    assert holders == [[(1,)]] * 3
