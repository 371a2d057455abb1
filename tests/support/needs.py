"""What a test may lack on a fresh machine. It skips there; in CI a skip is a failure.

The one exception is ../shared/data, which no clone brings and CI cannot install.
"""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
PROGRAMS = ROOT / ".venv" / "programs" / "bin"  # .ci/run puts conda-forge's here.
SHARED = ROOT.parent / "shared" / "data"


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must not skip: {reason}")
    pytest.skip(reason)


def shared(folder):
    if not SHARED.exists():
        pytest.skip(f"needs ../shared/data/{folder}, and there is no ../shared/data")
    path = SHARED / folder
    if not path.exists():
        lacking(f"../shared/data/{folder} is not here")
    return path


def program(*names):
    for name in names:
        if path := shutil.which(name) or shutil.which(name, path=PROGRAMS):
            return path
    lacking(f"{names[0]} is not installed")
