"""`make messages`: gathers the texts into collector/locale and compiles the translations."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from stimuli.translations import starter_questions
from tests.support.needs import ROOT

LOCALE = ROOT / "collector" / "locale"


def gather(into):
    """Writes the merged catalogues under `into`, leaving the checkout as it is."""
    for package in ("accounts", "collector", "qc"):
        shutil.copytree(ROOT / package, into / package, ignore=shutil.ignore_patterns("*.pyc"))
    (into / "collector/locale").rename(into / "locale")
    # xgettext reads no CSV.
    marked = "".join(f"gettext({question!r})\n" for question in starter_questions())
    (into / "starter_questions.py").write_text(marked)
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    quiet = {"cwd": into, "env": environment, "check": True, "stdout": subprocess.DEVNULL}
    admin = [sys.executable, "-P", "-m", "django"]
    options = ["--all", "--no-location", "--no-wrap", "--no-obsolete"]
    for domain in ("django", "djangojs"):
        subprocess.run([*admin, "makemessages", f"--domain={domain}", *options], **quiet)
    for catalogue in into.glob("locale/*/*/*.po"):
        # Without its date, a catalogue changes only when a text does.
        lines = catalogue.read_text().splitlines(keepends=True)
        catalogue.write_text("".join(line for line in lines if "POT-Creation-Date" not in line))
        subprocess.run(
            ["msgfmt", "--check-format", "-o", catalogue.with_suffix(".mo"), catalogue], **quiet
        )
    return into / "locale"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(gather(Path(scratch)), LOCALE, dirs_exist_ok=True)
