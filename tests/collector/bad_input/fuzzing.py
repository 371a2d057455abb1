"""Runs schemathesis against a server that the caller started."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.needs import ROOT

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
STAFF_PATHS = r"/adopt|/invitations|/campaigns/\{slug\}/(?!speakers$)"


def worlds(server):
    """For each role, its tokens and the ids that it may use."""
    return json.loads(server.python("from tests.collector.bad_input.api_world import main; main()"))


def fuzz(server, role, world, *options):
    """Each role gets its own endpoints; ../access shows that the others turn it away."""
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{server.url}/api/v1/schema", "--checks", CHECKS, "--seed", "1"),
        *("--include-path-regex" if role == "coordinator" else "--exclude-path-regex", STAFF_PATHS),
        *("--generation-database", "none", "--suppress-health-check", "all", "--no-shrink"),
        *("--continue-on-failure", "--no-color", *options),
    ]
    environment = os.environ | {
        "FUZZED_WORLD": json.dumps(world),
        "SCHEMATHESIS_HOOKS": "tests.collector.bad_input.real_ids",
        "PYTHONPATH": str(ROOT),
    }
    return subprocess.run(
        command, env=environment, cwd=server.folder, capture_output=True, text=True
    )
