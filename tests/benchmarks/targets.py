"""CPU time, and a benchmark's record of the targets that it met and missed."""

import resource
import sys
import time


def cpu_seconds():
    """Of this process, with all its threads, and of the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Targets:
    def __init__(self):
        self.missed = 0

    def expect(self, met, figure):
        print(f"{'ok    ' if met else 'MISSED'} {figure}", flush=True)
        self.missed += not met

    def finish(self):
        sys.exit(1 if self.missed else 0)
