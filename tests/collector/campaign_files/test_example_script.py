"""The script in the docs, against a real server that has only its first coordinator."""

import json
import subprocess
import sys
import tarfile

from tests.support.factories import PASSWORD
from tests.support.needs import FIXTURES, ROOT
from tests.support.server import BATAO, Server


def test_a_token_is_enough_to_go_from_nothing_to_a_release(tmp_path, vad, migrated_folder):
    server = Server(tmp_path).starting_from(migrated_folder)
    server.command.remove("--demo")

    def run(*command, **environment):
        options = {"cwd": tmp_path, "env": server.environment | environment, "timeout": 120}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    email = "lead@example.org"
    run(BATAO, "accounts", "first-coordinator", email, "--name", "Lead", "--password", PASSWORD)
    token = run(BATAO, "accounts", "token", email)
    takes = sorted((FIXTURES / "speech").glob("take[12].*"))
    with server:
        script = ROOT / "docs/examples/token_to_release.py"
        said = run(sys.executable, script, *takes, BATAO_URL=server.url, BATAO_TOKEN=token)
    with tarfile.open(tmp_path / said.rpartition("Saved ")[2]) as tar:
        tables = [tar.extractfile(it) for it in tar if it.name.endswith("metadata.jsonl")]
        clips = [json.loads(line) for table in tables for line in table]
        assert sum(name.endswith((".wav", ".flac")) for name in tar.getnames()) == 2
    assert [clip["language"] for clip in clips] == ["hi", "hi"]
