"""What a test may lack on a fresh machine. It skips there; in CI a skip is a failure."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
PROGRAMS = ROOT / ".venv" / "programs" / "bin"  # .ci/run puts conda-forge's here.
SHARED = ROOT.parent / "shared" / "data"


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must not skip: {reason}")
    pytest.skip(reason)


def shared(folder):
    path = SHARED / folder
    if not path.exists():
        lacking(f"../shared/data/{folder} is not here")
    return path


def program(*names):
    for name in names:
        if path := shutil.which(name) or shutil.which(name, path=PROGRAMS):
            return path
    lacking(f"{names[0]} is not installed")
