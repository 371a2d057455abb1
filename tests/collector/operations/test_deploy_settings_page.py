"""docs/admin/settings.md has every variable that is read, and none that is not."""

import os
import re
import runpy

from tests.support.needs import ROOT

NAME = r"[A-Z][A-Z0-9_]+"
READ = (
    rf'(?:os\.environ\S*[(\[]|getenv\(|envvar=)\s*"({NAME})"'
    rf'|"(BATAO_{NAME})"|\$\{{?(BATAO_{NAME})'
)
READ_BY_LIBRARIES = {
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "TMPDIR",
    "HF_HUB_OFFLINE",
    "HF_TOKEN",
}


def named_in_the_source():
    packages = ("accounts", "collector", "qc", "stimuli")
    files = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    files += [ROOT / "deploy/compose.yaml", ROOT / "deploy/Caddyfile"]
    return {"".join(match) for path in files for match in re.findall(READ, path.read_text())}


def asked_for_by_the_settings(monkeypatch):
    """Some names are put together, and so cannot be found by reading."""
    asked, get = set(), os.environ.get
    with monkeypatch.context() as patch:
        patch.setattr(os.environ, "get", lambda name, *rest: asked.add(name) or get(name, *rest))
        for module in (ROOT / "collector/settings").glob("*.py"):
            runpy.run_path(str(module))
    return {name for name in asked if name.startswith("BATAO_")}


def test_the_page_and_the_source_name_the_same_variables(monkeypatch):
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/admin/settings.md").read_text(), re.MULTILINE)
    documented = set(re.findall(NAME, " ".join(rows)))
    read = named_in_the_source() | asked_for_by_the_settings(monkeypatch)
    assert documented == read | READ_BY_LIBRARIES
