"""The editor's own edit operations, run in Node, against the server's rules."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from django.conf import settings

from collector.transcripts import documents
from tests.support.needs import program


def test_random_edits_give_valid_documents_and_undo_exactly(tmp_path):
    shutil.copytree(
        settings.PACKAGE_DIR / "transcripts/static/editor", tmp_path, dirs_exist_ok=True
    )
    (tmp_path / "package.json").write_text('{"type": "module"}')
    command = [program("node"), Path(__file__).with_name("random_edits.mjs"), tmp_path]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    results = [json.loads(line) for line in done.stdout.splitlines()]
    for each in results:
        assert documents.validated(each["doc"], each["duration"]) == each["doc"], each["name"]
    made = Counter(each["name"] for each in results)
    assert len(made) == 17
    assert min(made.values()) >= 20, made
