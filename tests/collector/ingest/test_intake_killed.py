"""The real command, on two cores, killed between two batches."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np

from collector.ingest.bulk import RECORDINGS_A_BATCH
from tests.support.clips import wav
from tests.support.server import BATAO, Server, until

FILES = 2 * RECORDINGS_A_BATCH
CAMPAIGN = """
from collector.campaigns.configuration import create_campaign
create_campaign("trial", "Trial", {"text": "I agree."})
"""


def test_a_killed_run_resumes_with_no_duplicates(tmp_path, migrated_folder, vad):
    unstarted = Server(tmp_path)
    shutil.copytree(migrated_folder, unstarted.data)
    unstarted.python(CAMPAIGN)
    (folder := tmp_path / "earlier").mkdir()
    for number, noise in enumerate(np.random.default_rng(0).normal(0, 500, (FILES, 4000))):
        (folder / f"{number}.wav").write_bytes(wav(noise))
    command = [BATAO, "ingest", folder, "--campaign", "trial", "--licence", "CC0", "--jobs", "2"]

    def counts():
        with closing(sqlite3.connect(unstarted.data / "batao.sqlite3")) as database:
            query = "SELECT count(*), count(DISTINCT sha256) FROM recordings_recording"
            return database.execute(query).fetchone()

    with subprocess.Popen(command, env=unstarted.environment, stdout=subprocess.PIPE) as first:
        until(lambda: counts()[0], "the first batch", every_s=0.005)
        first.kill()
        first.communicate(timeout=30)  # Its workers hold the pipe too, so they have ended.
    kept = counts()[0]
    summary = json.loads(subprocess.check_output([*command, "--json"], env=unstarted.environment))
    assert (summary["already_there"], summary["added"]) == (kept, FILES - kept)
    assert counts() == (FILES, FILES)
    assert len(list(unstarted.data.glob("**/originals/*/[!.]*"))) == FILES
