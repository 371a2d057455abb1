"""The lanes and their limits. Apart, so that no speaker waits behind an import or a large model."""

import os
from typing import NamedTuple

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


def chosen() -> list[str]:
    """The lanes that this machine works on."""
    lanes = os.environ.get("BATAO_LANES", ",".join(NAMES)).replace(",", " ").split()
    if set(lanes) - set(NAMES):
        raise ValueError(f"BATAO_LANES must list some of: {', '.join(NAMES)}.")
    return list(dict.fromkeys(lanes))


def limits() -> dict[str, Limits]:
    """Each can be set, as in BATAO_FAST_MEMORY_MB."""
    return {
        lane: Limits(*(_number(f"BATAO_{lane}_{k}".upper(), v) for k, v in usual._asdict().items()))
        for lane, usual in DEFAULT_LIMITS.items()
    }


def lease_seconds() -> int:
    return _number("BATAO_LEASE_SECONDS", 30)


def _number(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise ValueError(f"{name} must be a whole number above 0, such as {default}.")
    return int(text)
