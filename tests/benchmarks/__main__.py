"""`make bench`: runs each bench_*.py here, or those named in ONLY.

Fails on a new miss, or on one of targets.KNOWN_MISSES that has passed its limit.
"""

import subprocess
import sys
from pathlib import Path

every = [
    path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*.py"))
]
missed = []
for name in sys.argv[1:] or every:
    print(f"\n== {name} ==", flush=True)
    # A process each, so that one benchmark's memory and settings cannot touch another's.
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.bench_{name}"]).returncode:
        missed.append(name)
sys.exit(f"A new or worse miss, or an error, in: {', '.join(missed)}" if missed else 0)
