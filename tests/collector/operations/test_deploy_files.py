"""What can be proved of deploy/ with no container engine and no running systemd."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

from tests.collector.operations.deployed import DEPLOY, compose
from tests.support.needs import ROOT, program

DOMAIN = {"BATAO_DOMAIN": "speech.example.org"}


def test_compose_asks_for_a_domain_and_nothing_else(tmp_path):
    assert "Set BATAO_DOMAIN" in compose(tmp_path, {}).stderr
    done = compose(tmp_path, DOMAIN)
    assert (done.returncode, done.stderr) == (0, "")
    assert "PASSWORD" not in done.stdout


def test_only_the_proxy_is_published_and_it_gets_no_secret(tmp_path):
    secrets = {"BATAO_S3_BUCKET": "takes", "AWS_SECRET_ACCESS_KEY": "hush"}
    project = json.loads(compose(tmp_path, DOMAIN | secrets).stdout)
    services = project["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert services["postgres"]["network_mode"] == "none"
    assert all(project["networks"][name]["internal"] for name in services["redis"]["networks"])
    told = {
        name
        for name, it in services.items()
        if secrets.items() <= it.get("environment", {}).items()
    }
    assert told == {"web", "worker", "deep-worker"}
    lanes = ",".join(services[name]["environment"].get("BATAO_LANES", "") for name in told)
    assert set(re.findall(r"\w+", lanes)) == {"fast", "slow", "deep"}


def test_the_image_is_not_root_and_is_built_from_the_packages_alone():
    assert re.findall(r"^USER (\S+)", (DEPLOY / "Dockerfile").read_text(), re.M) == ["10001"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    kept = {rule[1:] for rule in rules if rule.startswith("!")}
    assert "*" in rules
    files = {"pyproject.toml", "constraints.txt", project["project"]["readme"], "LICENSE"}
    assert kept == {*packages, *files}


def test_the_image_installs_the_exact_versions():
    [install] = re.findall(r"pip install .*", (DEPLOY / "Dockerfile").read_text())
    assert "--constraint /source/constraints.txt" in install


@pytest.mark.parametrize("name", ["batao-web", "batao-worker@", "batao-proxy"])
def test_systemd_accepts_each_unit_and_finds_it_hardened(tmp_path, name):
    text = (DEPLOY / "systemd" / f"{name}.service").read_text()
    path = tmp_path / f"{name}.service"
    path.write_text(re.sub(r"ExecStart=\S+", f"ExecStart={sys.executable}", text))
    analyze = program("systemd-analyze")
    verified = subprocess.run([analyze, "verify", path], capture_output=True, text=True)
    assert verified.returncode == 0
    assert name not in verified.stderr
    exposure = [analyze, "security", "--offline=true", "--threshold=20", path]
    assert subprocess.run(exposure, capture_output=True).returncode == 0
