"""Runs the checks side by side, so that a service that hangs costs one wait in all."""

import threading
import time
from collections.abc import Callable, Iterator

from django.db import connection

from collector.operations.doctor import configuration, database, storage, work
from collector.operations.doctor.findings import Finding, fault, first_line

PATIENCE_S = 10
Check = Callable[[], Iterator[Finding]]
# For each: the check, and what to look at if it breaks or hangs.
CHECKS: dict[str, tuple[Check, str]] = {
    "settings": (configuration.check, "Compare the environment with docs/settings.md."),
    "database": (database.check, "Start the database, and check DATABASE_URL."),
    "broker": (work.check_broker, "Start Redis, and check REDIS_URL."),
    "storage": (storage.check, storage.FIX),
    "disk": (storage.check_disk, "Check BATAO_DATA_DIR and TMPDIR."),
    "models": (work.check_models, "Check BATAO_MODELS_DIR, and run `batao models fetch`."),
}
NEED_THE_DATABASE: dict[str, tuple[Check, str]] = {
    "secret key": (configuration.check_secret_key, "Check the database."),
    "files": (storage.check_shared, storage.FIX),
    "workers": (work.check_workers, "Check the database."),
    "jobs": (work.check_jobs, "Check the database."),
}


def examine() -> Iterator[tuple[str, Finding]]:
    found = _side_by_side(CHECKS)
    faulty = {name for name, findings in found.items() for f in findings if f.level == "fault"}
    if "database" not in faulty:
        skipped = "files" if "storage" in faulty else ""
        found |= _side_by_side({n: c for n, c in NEED_THE_DATABASE.items() if n != skipped})
    return ((name, finding) for name, findings in found.items() for finding in findings)


def _side_by_side(checks: dict[str, tuple[Check, str]]) -> dict[str, list[Finding]]:
    found = {
        name: [fault(f"No answer in {PATIENCE_S} s.", fix)] for name, (_, fix) in checks.items()
    }

    def run(name: str) -> None:
        check, fix = checks[name]
        findings: list[Finding] = []
        try:
            findings.extend(check())
        except Exception as error:
            findings.append(fault(f"{first_line(error)}.", fix))
        found[name] = findings
        connection.close()

    threads = [threading.Thread(target=run, args=[name], daemon=True) for name in checks]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + PATIENCE_S
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return dict(found)
