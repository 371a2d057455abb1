"""The released commits, and installations that run either one of them or today's code."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.needs import ROOT, lacking, program
from tests.support.server import BATAO, Server

HERE = Path(__file__).parent
# Each released commit, with the script that fills an installation of it. Commits can share one.
RELEASES = {
    "b8c58af": "format_1.py",
}


def unpack(commit, folder):
    git = [program("git"), "-C", ROOT]
    if subprocess.run([*git, "cat-file", "-e", commit], capture_output=True).returncode:
        lacking(f"commit {commit} is not here: this needs a clone with its history")
    tar = subprocess.run([*git, "archive", commit], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=tar, check=True)
    return folder


class Installation(Server):
    """A data folder, with the code in `tree`. As a context manager, it runs `batao serve`."""

    def __init__(self, folder, tree=ROOT, **environment):
        super().__init__(folder, PYTHONPATH=str(tree), **environment)
        self.command.remove("--demo")
        self.tree = tree

    def batao(self, *arguments):
        return self._run(BATAO, *arguments)

    def script(self, name, *arguments):
        """Runs a script of this folder, checks whose code it ran, and returns its JSON."""
        printed = self._run(sys.executable, "-P", "-c", _RUN_SCRIPT, HERE / name, *arguments)
        answer, _, trees = printed.rstrip().rpartition("\n")
        assert json.loads(trees) == [str(self.tree.resolve())], f"{name} ran other code"
        return json.loads(answer)

    def _run(self, *command):
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


# The virtual environment has today's code installed, so a wrong path would fall back on it unseen.
_RUN_SCRIPT = """
import json, pathlib, runpy, sys

del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
loaded = sys.modules.keys() & {"accounts", "collector", "qc", "stimuli", "tests"}
folders = {pathlib.Path(path).resolve() for name in loaded for path in sys.modules[name].__path__}
print(json.dumps(sorted({str(folder.parent) for folder in folders})))
"""


def differences(old, new, path=""):
    """Lists what `new` has lost or changed. A dictionary may gain keys; a list may not grow."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}/{key} is gone" for key in old if key not in new]
        pairs = [(key, old[key], new[key]) for key in old if key in new]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        gone, pairs = [], [(place, each, new[place]) for place, each in enumerate(old)]
    else:
        return [] if old == new else [f"{path} was {old!r:.200}, and is {new!r:.200}"]
    return gone + [line for key, *both in pairs for line in differences(*both, f"{path}/{key}")]
