"""Lists the kinds of job. Each feature registers its own, in its `jobs` module.

Handlers are named by dotted path, so that a process loads only the libraries of the jobs it runs.
"""

from collections import defaultdict
from typing import NamedTuple


class Handler(NamedTuple):
    """How one kind of job is run."""

    path: str  # A function that takes the job's lease or, with a `batch`, a list of leases.
    lane: str
    batch: int = 0  # The most jobs that run together.
    daily_for: str = ""  # A model's label: the job starts once a day for each of its rows.


HANDLERS: dict[str, Handler] = {}
# For each lane, functions that a worker calls before it takes its first job.
WARM_UPS: defaultdict[str, list[str]] = defaultdict(list)


def register(kind: str, path: str, lane: str, *, batch: int = 0, daily_for: str = "") -> str:
    """Add a kind of job, and return its name. Waiting jobs store that name, so never change it."""
    if kind in HANDLERS:
        raise ValueError(f"Two features register the job kind {kind}.")
    HANDLERS[kind] = Handler(path, lane, batch, daily_for)
    return kind
