"""`batao backup` and `restore` beside dumpdata, loaddata and a copy of the files, on SQLite.

`python -m tests.benchmarks.bench_backup [SPEAKERS [SPEAKERS_AT_SCALE]]`. The comparison has files
of real size. The run at scale has tiny ones, so that it measures rows, file counts and memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.targets import Targets
from tests.collector.operations.installations import Installation
from tests.support.programs import Postgres
from tests.support.server import BATAO

MANAGE = [sys.executable, "-m", "django"]
MEMORY_LIMIT_MB = 300
# In a process of its own: a child's peak memory starts from its parent's.
FILL = """
import hashlib, io, os
from django.conf import settings
from django.core.management import call_command
call_command("migrate", verbosity=0)
from collector.recordings.models import Recording
from collector.operations.demo import open_demo
from qc.audio.analysis import analyse
from qc.rules import Rules
from tests.benchmarks import synthetic
from tests.support.clips import speech
from tests.support.releases import wav_of
open_demo()
synthetic.fill({speakers})
if {tiny}:
    Recording.objects.update(size=100, duration_ms=1)
with synthetic.transaction.atomic():
    for take in Recording.objects.iterator():
        audio = os.urandom(take.size)
        take.sha256 = hashlib.sha256(audio).hexdigest()
        take.save(update_fields=["sha256"])
        working = wav_of(os.urandom(32 * take.duration_ms))
        for name, content in ((take.original_name, audio), (take.working_name, working)):
            (path := settings.MEDIA_ROOT / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
found = analyse(io.BytesIO(speech(1)), Rules())
keys_a_second = len(found.fingerprint.index_keys()) / found.measurements.duration_s
synthetic.fill_index(round(keys_a_second * 16))
"""


def timed(where, *commands):
    """Wall seconds, until all is on the disk, and the peak memory in MB."""
    environment = where.environment | {"DJANGO_SETTINGS_MODULE": "collector.settings"}
    os.sync()
    started, peak = time.perf_counter(), 0
    for command in commands:
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _pid, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        peak = max(peak, usage.ru_maxrss / 1024)
    os.sync()
    return time.perf_counter() - started, peak


def filled(root, speakers, tiny):
    source = Installation(root / "source")
    source.python(FILL.format(speakers=speakers, tiny=tiny))
    [(takes,)] = source.sql("SELECT count(*) FROM recordings_recording")
    [(keys,)] = source.sql("SELECT count(*) FROM checks_fingerprintkey")
    print(f"{takes:,} recordings, {keys:,} index rows", flush=True)
    return source


def compare(root, source, targets):
    ours, theirs = Installation(root / "ours"), Installation(root / "theirs")
    dump, copy = root / "dump.jsonl", root / "copy"
    made_by_migrate = ["-e", "contenttypes", "-e", "auth.permission"]
    pairs = {
        "backup": [
            timed(source, [BATAO, "backup", root / "backup"]),
            timed(
                source,
                [*MANAGE, "dumpdata", *made_by_migrate, "--format=jsonl", "-o", dump],
                ["cp", "-r", source.data / "files", copy],
            ),
        ],
        "restore": [
            timed(ours, [BATAO, "restore", root / "backup"]),
            timed(
                theirs,
                [*MANAGE, "migrate"],
                [*MANAGE, "loaddata", dump],
                ["cp", "-r", copy, theirs.data / "files"],
            ),
        ],
    }
    for name, ((seconds, _), (baseline, _)) in pairs.items():
        figure = f"{name}: {seconds:.1f} s against {baseline:.1f} s, {baseline / seconds:.1f}x"
        targets.expect(baseline >= 2 * seconds, f"{figure} (goal 2x)")


def at_scale(root, source, targets):
    with Postgres() as postgres:
        production = Installation(root / "production", **postgres.environment)
        for name, where, arguments in [
            ("audit", source, ["audit"]),
            ("backup from SQLite", source, ["backup", root / "backup"]),
            ("second backup", source, ["backup", root / "backup"]),
            ("restore to PostgreSQL", production, ["restore", root / "backup"]),
            ("backup from PostgreSQL", production, ["backup", root / "backup"]),
            ("restore to SQLite", Installation(root / "laptop"), ["restore", root / "backup"]),
        ]:
            seconds, peak = timed(where, [BATAO, *arguments])
            figure = f"{name}: {seconds:.1f} s, {peak:.0f} MB (at most {MEMORY_LIMIT_MB})"
            targets.expect(peak <= MEMORY_LIMIT_MB, figure)


def main(compared=40, scale=1600):
    targets = Targets()
    for run, speakers in ((compare, compared), (at_scale, scale)):
        if speakers:
            with tempfile.TemporaryDirectory() as folder:
                root = Path(folder)
                run(root, filled(root, speakers, tiny=run is at_scale), targets)
    targets.finish()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
