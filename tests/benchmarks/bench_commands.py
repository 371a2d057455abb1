"""Each command that reads the database, at the usual size and ten times it, on SQLite.

`python -m tests.benchmarks.bench_commands [SPEAKERS...]`. Stored files are tiny, so this measures
rows, file counts and memory. The commands that work on audio have benchmarks of their own.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.bench_backup import filled, timed
from tests.benchmarks.distinct_takes import distinct_takes
from tests.support.needs import shared
from tests.support.server import BATAO

RELEASABLE = """
from collector.campaigns.models import Campaign
from collector.transcripts.models import Transcript
campaign = Campaign.objects.get()
campaign.consent_versions.update(release_licence="CC-BY-4.0")
campaign.recordings.update(consent=campaign.current_consent(), voiced_ms=1)
segment = dict(id=0, start=0, end=1, speaker=0, text="a word " * 24, reviewed=True, personal=False)
Transcript.objects.update(document={"speakers": ["One"], "segments": [segment]})
"""


def commands(root):
    (takes := root / "takes").mkdir()
    for path in distinct_takes(200):
        shutil.copy(path, takes / f"{path.name}.webm")
    demo = ["--campaign", "demo"]
    return {
        "export, wav": ["export", "demo", "--format", "wav", "--out", root / "release"],
        "evaluate, by gender": ["evaluate", *demo, "--by", "gender"],
        "audit --quick": ["audit", "--quick"],
        "audit": ["audit"],
        "backup": ["backup", root / "backup"],
        "stimuli import, 18 photographs": ["stimuli", "import", shared("photos"), *demo],
        "ingest, 200 takes": ["ingest", takes, *demo, "--licence", "CC0"],
        "media status": ["media", "status", *demo],
    }


def main(*sizes):
    for speakers in sizes or (1600, 16_000):
        with tempfile.TemporaryDirectory() as folder:
            installation = filled(Path(folder), speakers, tiny=True)
            installation.python(RELEASABLE)
            for name, arguments in commands(Path(folder)).items():
                seconds, peak = timed(installation, [BATAO, *arguments])
                print(f"  {name:<34}{seconds:7.1f} s{peak:6.0f} MB", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
