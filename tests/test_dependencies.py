"""The declared ranges, and the exact versions in constraints.txt."""

import ast
import re
import sys
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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
    others = [each for each in DECLARED if each not in EXTRAS["train"]]
    assert "torch" not in {name_of(each) for each in [*others, *set_up()]}


def test_every_library_that_the_source_imports_is_declared():
    packages = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    only_for_types = {"mypy_boto3_s3"}
    modules = set(imported_by(packages)) - {*packages, *sys.stdlib_module_names, *only_for_types}
    declared = {name_of(each) for each in [*REQUIRED, *EXTRAS["media"], *EXTRAS["train"]]}
    makers = {each.name: [each.name] for each in EXTRAS["train"]}  # Which may not be installed.
    makers |= metadata.packages_distributions()
    assert "django" in modules
    assert {
        m for m in modules if not declared & {*map(canonicalize_name, makers.get(m, []))}
    } == set()
