"""The declared ranges, the exact versions in constraints.txt, and what tests may go without."""

import ast
import re
import sys
import tomllib
from importlib import metadata

import pytest
from django.core.exceptions import ImproperlyConfigured
from environ import Env
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from collector.settings.mail import mail_settings
from tests.support import needs
from tests.support.needs import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
REQUIRED = [Requirement(line) for line in PYPROJECT["project"]["dependencies"]]
EXTRAS = {
    extra: [Requirement(line) for line in lines if not line.startswith("batao[")]
    for extra, lines in PYPROJECT["project"]["optional-dependencies"].items()
}
DECLARED = [*REQUIRED, *(each for extra in EXTRAS.values() for each in extra)]
UNPINNED = {"pip"}  # An installation keeps its own.


def name_of(requirement):
    return canonicalize_name(requirement.name)


def constraints():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def with_their_own(requirements, extras=("",), seen=None):
    """Yield the requirements that apply here, and all that the installed packages require."""
    seen = set() if seen is None else seen
    for each in requirements:
        applies = not each.marker or any(each.marker.evaluate({"extra": e}) for e in extras)
        if applies and str(each) not in seen:
            seen.add(str(each))
            yield each
            theirs = map(Requirement, metadata.requires(each.name) or [])
            yield from with_their_own(theirs, ("", *each.extras), seen)


def set_up():
    return list(with_their_own([*REQUIRED, *EXTRAS["media"], *EXTRAS["dev"]]))


def imported_by(packages):
    for path in (path for package in packages for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_dependency_is_a_range_with_a_floor():
    for each in DECLARED:
        operators = {clause.operator for clause in each.specifier}
        assert ">=" in operators, each
        assert operators <= {">=", "<", "!="}, each


def test_constraints_are_exact_versions_and_name_no_address():
    assert [
        line for line in constraints() if not re.fullmatch(r"[\w.-]+==[\w.]+( ; .+)?", line)
    ] == []
    assert "://" not in (ROOT / "constraints.txt").read_text()


def test_constraints_cover_and_satisfy_the_ranges_and_what_those_require():
    pins = [Requirement(line) for line in constraints()]
    for each in [*DECLARED, *set_up()]:
        if name_of(each) in UNPINNED:
            continue
        own = [pin for pin in pins if name_of(pin) == name_of(each)]
        assert own, f"{each.name} has no exact version: run `make constraints`"
        for pin in own:
            [exact] = pin.specifier
            if not pin.marker or pin.marker.evaluate():
                assert exact.version in each.specifier, f"{pin} is outside {each}"


def test_setup_installs_no_pytorch():
    assert "torch" not in {name_of(each) for each in [*DECLARED, *set_up()]}


def test_every_library_that_the_source_imports_is_declared():
    packages = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    only_for_types = {"mypy_boto3_s3"}
    modules = set(imported_by(packages)) - {*packages, *sys.stdlib_module_names, *only_for_types}
    declared = {name_of(each) for each in [*REQUIRED, *EXTRAS["media"]]}
    makers = metadata.packages_distributions()
    assert "django" in modules
    assert {
        m for m in modules if not declared & {*map(canonicalize_name, makers.get(m, []))}
    } == set()


@pytest.mark.parametrize(
    "address",
    [
        "smtp+tls://me%40lab.org:p%40ss%2F%23+word@mail.example.org:587",
        "smtp+ssl://me:hush@mail.example.org:465",
        "smtps://me:@Mail.Example.org",
        "smtp://[::1]:25",
        "smtp://me:hush@mail.example.org:587?email_use_tls=True",
        "smtp+tls://mail.example.org/?EMAIL_USE_TLS=0&EMAIL_USE_SSL=1&other=2",
        "filemail:////var/sent%20mail",
        "consolemail://",
        "memorymail://",
        "dummymail://",
    ],
)
def test_a_mail_address_means_what_it_did_when_django_environ_read_it(address):
    before = Env.email_url_config(address)
    before.pop("OPTIONS", None)  # Not a setting that Django reads.
    assert mail_settings(address) == before


def test_a_wrong_mail_address_is_refused_without_being_repeated():
    with pytest.raises(ImproperlyConfigured, match="BATAO_EMAIL_URL") as refused:
        mail_settings("hush:hush@mail.example.org")
    assert "hush" not in str(refused.value)


def test_in_ci_only_the_lack_of_all_shared_data_skips(monkeypatch, tmp_path):
    def outcome(need, name):
        with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match=name) as raised:
            need(name)
        return raised.type

    monkeypatch.setenv("CI", "true")
    monkeypatch.setattr(needs, "SHARED", tmp_path / "data")
    assert outcome(needs.shared, "speech") is pytest.skip.Exception
    assert outcome(needs.program, "no-such-program") is pytest.fail.Exception
    (tmp_path / "data" / "noise").mkdir(parents=True)
    assert needs.shared("noise") == tmp_path / "data" / "noise"
    assert outcome(needs.shared, "speech") is pytest.fail.Exception
