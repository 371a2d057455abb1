"""CPU time, and a benchmark's record of the targets that it met and missed."""

import resource
import sys
import time
from typing import NamedTuple


class KnownMiss(NamedTuple):
    recorded: float
    limit: float  # The worst figure that still counts as the same miss.

    def covers(self, value):
        return value <= self.limit if self.limit > self.recorded else value >= self.limit


# The targets that Batao misses today. Timings vary from run to run, so their limits leave up to a
# quarter; accuracy does not, so its limits leave one more wrong clip at most.
KNOWN_MISSES = {
    "burst, laptop": KnownMiss(0.32, limit=0.25),
    "burst, production": KnownMiss(0.24, limit=0.19),
    "speakers kept up with, laptop": KnownMiss(806, limit=650),
    "speakers kept up with, production": KnownMiss(432, limit=360),
    "changed resends of erased takes": KnownMiss(0.764, limit=0.75),
    "copy search among 380000 takes": KnownMiss(2.1, limit=2.6),
    "crowd through 300-3400 Hz": KnownMiss(0.924, limit=0.91),
    "crowd 10 dB softer from half way": KnownMiss(0.942, limit=0.93),
    "crowd, speech 10 dB behind": KnownMiss(1.27, limit=1.3),
    "crowd with pauses, speech 10 dB behind": KnownMiss(1.65, limit=1.7),
    "Hindi CER over faster-whisper's": KnownMiss(4.1, limit=4.6),
    "English CPU time beside faster-whisper's": KnownMiss(0.355, limit=0.45),
    "a trained model's speed on picture descriptions": KnownMiss(28.2, limit=22),
    "a gold set's preview among 380,000": KnownMiss(239, limit=300),
    "gender F1 at 8 kHz": KnownMiss(0.95, limit=0.94),
    "speakers who wait with speech 10 dB behind": KnownMiss(1, limit=2),
    "split speakers found in learners": KnownMiss(0.866, limit=0.85),
    "split speakers found in speech": KnownMiss(0.63, limit=0.59),
    "import of 200 pictures at 500 px": KnownMiss(1.0, limit=0.75),
    "import of 2000 pictures at 500 px": KnownMiss(1.0, limit=0.75),
    # This limit is half of the fast worker's polling interval.
    "ms added to credit by a deep backlog": KnownMiss(18, limit=25),
}


def cpu_seconds():
    """Of this process, with all its threads, and of the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Targets:
    def __init__(self):
        self.missed = 0

    def expect(self, met, figure, *, name=None, value=None):
        """Print a result. A miss fails the run, unless it is known by `name` and no worse."""
        known = KNOWN_MISSES.get(name)
        if not known:
            verdict, note = "ok" if met else "MISSED", ""
        elif met:
            verdict, note = "ok", f' [now met: take "{name}" out of KNOWN_MISSES]'
        else:
            verdict = "known" if known.covers(value) else "WORSE"
            note = f" [{name}: {value:.3g}; recorded {known.recorded:g}, limit {known.limit:g}]"
        print(f"{verdict:<6} {figure}{note}", flush=True)
        self.missed += verdict in ("MISSED", "WORSE")

    def finish(self):
        sys.exit(1 if self.missed else 0)
