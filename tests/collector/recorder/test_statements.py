"""Each statement is a round trip to the database, so a take's requests may not gain one unseen."""

import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.factories import App, make_campaign


def statements(request, *arguments):
    """Counts all but a transaction's own, and the lock, which only PostgreSQL takes."""
    with CaptureQueriesContext(connection) as made:
        request(*arguments)
    return sum(not any(it in each["sql"] for it in ("SAVEPOINT", "pg_advisory")) for each in made)


@pytest.mark.parametrize("earlier_takes", [0, 3])
def test_what_a_take_costs(db, earlier_takes):
    app, take = App(make_campaign()), uuid.uuid4()
    for _ in range(earlier_takes):
        app.send(b"earlier")
    stimulus = app.offered("?count=5")[0]
    assert {
        "upload": statements(app.put, b"audio", stimulus, take),
        "stimuli in hand": statements(app.offered, "?count=4"),
        "more stimuli": statements(app.offered, "?count=5"),
        "poll": statements(app.get, f"progress?take={take}"),
    } == {"upload": 13, "stimuli in hand": 4, "more stimuli": 11, "poll": 5}
    assert app.get(f"recordings/{take}")["status"] == "pending"
