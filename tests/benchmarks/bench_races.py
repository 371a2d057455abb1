"""Takes race all that spans people: `python -m tests.benchmarks.bench_races [RACES]`."""

import json
import sys
import tempfile

from tests.benchmarks.targets import Targets
from tests.support.needs import ROOT
from tests.support.programs import Postgres
from tests.support.server import Server

RUN = "from collector.cli.database import open_database; open_database()\n"
RUN += "from tests.support.race_run import main; main({})"


def main(races=20):
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        unstarted = Server(folder, PYTHONPATH=str(ROOT), **postgres.environment)
        found = json.loads(unstarted.python(RUN.format(int(races))).splitlines()[-1])
    print(f"{races} races: {found['done']}")
    targets = Targets()
    targets.expect(not found["broken"], f"broken promises: {found['broken'] or 0}")
    targets.expect(not found["deadlocks"], f"deadlocks: {found['deadlocks']}")
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
