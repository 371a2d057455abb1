import json

import pytest

from tests.support.needs import ROOT
from tests.support.programs import Postgres
from tests.support.server import Server


@pytest.mark.long
def test_takes_race_everything_that_spans_people(tmp_path, migrated_dump, vad):
    with Postgres(None, "fsync=off") as postgres:
        unstarted = Server(
            tmp_path, PYTHONPATH=str(ROOT), **postgres.load(migrated_dump).environment
        )
        found = json.loads(unstarted.python("from tests.support.race_run import main; main(1)"))
    assert (found["broken"], found["deadlocks"]) == ([], 0)
    assert {"batches", "freezes", "withdrawals"} <= found["done"].keys()
    assert found["waits"] == {"survivor": True, "someone else": False, "campaign": True}
    assert found["rows"] == [1, 1]
