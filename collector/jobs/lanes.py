"""Names the lanes, and reads their limits from the environment.

Jobs run in separate lanes so that no speaker waits behind an import or a large model.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from collector.core import environment

FAST, SLOW, DEEP = "fast", "slow", "deep"
HOUR = 3600


class Limits(NamedTuple):
    stall_seconds: int  # Without any progress.
    job_seconds: int  # In all, however well it advances.
    memory_mb: int  # Resident, for each process.


DEFAULT_LIMITS = {
    FAST: Limits(90, HOUR // 2, 2000),
    SLOW: Limits(HOUR // 2, 72 * HOUR, 4000),
    # Fetching a large model reports no progress.
    DEEP: Limits(HOUR, 24 * HOUR, 8000),
}
NAMES = tuple(DEFAULT_LIMITS)


def enabled() -> list[str]:
    """Return the lanes that this machine works on."""
    lanes = os.environ.get("BATAO_LANES", ",".join(NAMES)).replace(",", " ").split()
    if set(lanes) - set(NAMES):
        raise ValueError(f"BATAO_LANES must list some of: {', '.join(NAMES)}.")
    return list(dict.fromkeys(lanes))


def limits() -> dict[str, Limits]:
    """Return each lane's limits. A variable such as BATAO_FAST_MEMORY_MB overrides one."""
    return {lane: _limits_of(lane) for lane in NAMES}


def lease_seconds() -> int:
    return environment.limit("BATAO_LEASE_SECONDS", 30)


def mistakes() -> Iterator[str]:
    """Yield a sentence for the first of the lanes' variables that is wrong, if one is."""
    try:
        enabled(), limits(), lease_seconds()
    except ValueError as error:
        yield str(error)


def _limits_of(lane: str) -> Limits:
    defaults = DEFAULT_LIMITS[lane]._asdict().items()
    return Limits(*(environment.limit(f"BATAO_{lane}_{k}".upper(), v) for k, v in defaults))
