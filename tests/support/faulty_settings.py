"""The real settings, with a disk that can report itself full and a decoder that can be poisoned."""

import ctypes
import shutil
import time

from collector.jobs.registry import WARM_UPS
from collector.settings import *  # noqa: F403
from collector.settings import DATA_DIR

_disk_usage = shutil.disk_usage


def _usage(path):
    usage = _disk_usage(path)
    return usage._replace(free=0) if (DATA_DIR.parent / "disk-is-full").exists() else usage


shutil.disk_usage = _usage
WARM_UPS["fast"].append(f"{__name__}.poison_the_decoder")


def _hoard(progress):
    kept = []
    while len(kept) < 40:
        kept.append(b"x" * 50 * 10**6)
        progress()  # Or a busy machine would stop it for stalling, before it is too large.
        time.sleep(0.02)


POISONS = {
    b"crash": lambda _: ctypes.string_at(0),
    b"hang": lambda _: ctypes.PyDLL(None).sleep(600),  # In C, holding the interpreter's lock.
    b"hoard": _hoard,
}


def poison_the_decoder():
    from qc.audio import analysis

    decode = analysis.decode

    def poisoned(source, rules, progress):
        poison = POISONS.get(source.read(10))
        source.seek(0)
        if poison:
            poison(progress)
        return decode(source, rules, progress)

    analysis.decode = poisoned
