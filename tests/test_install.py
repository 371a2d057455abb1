import subprocess
import sys
import zipfile

from tests.support.needs import ROOT, program


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={tmp_path}",
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    packages = ["accounts", "collector", "qc", "stimuli"]
    tracked = subprocess.check_output([program("git"), "ls-files", *packages], cwd=ROOT, text=True)
    shipped = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert len(shipped) > 100
    assert set(tracked.split()) - set(shipped) == set()
