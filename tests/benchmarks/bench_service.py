"""The speaker's endpoints and the path from upload to credit, empty and at two sizes."""

import io
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from qc.audio.analysis import analyse
from qc.audio.wav import wav_bytes
from qc.rules import Rules
from tests.support.needs import SHARED
from tests.support.server import Phone, Server, until

TARGET_MS = 200
CREDIT_TARGET_MS = 1000


def timed_ms(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - started) * 1000


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def peak_mb(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def real_takes():
    """Forty different takes of 16 s."""
    clips = sorted((SHARED / "speech").glob("ls*/*.flac"))
    speech = np.concatenate([analyse(clip, Rules()).samples for clip in clips])
    return [wav_bytes(speech[n * 256_000 : (n + 1) * 256_000]) for n in range(40)]


def measure(server, takes):
    times = {}

    def note(name, action, *arguments):
        times.setdefault(name, []).append(timed_ms(action, *arguments))

    def credited(phone):
        until(lambda: phone.get("progress")["credited_s"], "credit", every_s=0.01)

    for take in takes:
        note("join", Phone, server)
        phone = Phone(server)
        note("first 30 stimuli", phone.get, "stimuli?count=30")
        note("upload", phone.put, take, phone.get("stimuli")[0]["id"])
        note("upload to credit", credited, phone)
        note("progress", phone.get, "progress")
        note("recorder page", phone.http.get, f"{server.url}/c/demo/")
    return times


def main():
    takes, missed = real_takes(), False
    keys = [len(analyse(io.BytesIO(take), Rules()).fingerprint.index_keys()) for take in takes]
    keys_each = round(statistics.mean(keys))
    print(f"{keys_each} index keys for a 16 s take. Median / p95 in ms, over HTTP, on SQLite.")
    for speakers in (0, 1600, 16_000):
        with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
            if speakers:
                fill = [
                    sys.executable,
                    "-m",
                    "tests.benchmarks.synthetic",
                    str(speakers),
                    str(keys_each),
                ]
                subprocess.run(fill, env=server.environment, check=True)
            time.sleep(2)
            recordings = server.sql("SELECT count(*) FROM recordings_recording")[0][0]
            print(f"\n{speakers:,} speakers, {recordings:,} recordings")
            for name, times in measure(server, takes).items():
                print(f"  {name:<20}{statistics.median(times):7.1f} /{p95(times):7.1f}")
                missed |= p95(times) > (CREDIT_TARGET_MS if "credit" in name else TARGET_MS)
            index = server.sql(
                "SELECT sum(pgsize) FROM dbstat WHERE name = 'checks_fingerprintkey'"
            )
            web, worker = peak_mb(server.process.pid), peak_mb(server.workers()[0])
            print(f"  index {index[0][0] / 1e6:.0f} MB; web {web:.0f} MB, worker {worker:.0f} MB")
    return missed


if __name__ == "__main__":
    sys.exit(main())
