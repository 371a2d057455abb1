"""Changed copies that are held, different takes that are not, and the cost of a full index.

Everything goes through the service's rhythm index, in a database of its own. The limits were chosen
on speech/, indic/, malayalam/ and half of learners/. Copies of vaani/ are scored.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack

from collector.cli.database import start_django
from tests.benchmarks.targets import Targets
from tests.support.programs import Postgres
from tests.support.server import PASSED_OVER


def main():
    options = argparse.ArgumentParser()
    options.add_argument("--recordings", type=int, nargs="*", default=[38_000, 380_000])
    options.add_argument("--postgresql", action="store_true", help="in place of SQLite")
    wanted = options.parse_args()
    targets = Targets()
    with ExitStack() as running:
        for name in PASSED_OVER:
            os.environ.pop(name, None)
        os.environ["BATAO_DATA_DIR"] = running.enter_context(tempfile.TemporaryDirectory())
        if wanted.postgresql:
            os.environ.update(running.enter_context(Postgres()).environment)
        start_django()
        from tests.benchmarks import copy_accuracy

        copy_accuracy.run(targets, wanted.recordings)
    targets.finish()


if __name__ == "__main__":
    main()
