"""Whatever a released version offered to other programs is still offered."""

import json
import re

import pytest

from tests.upgrade.releases import Installation, differences

WORDING = ("description", "help", "summary", "title", "usage")
# The others are read by libraries, whether or not the source names them.
OUR_VARIABLES = ("BATAO_", "DATABASE_URL", "REDIS_URL")
# A migration has moved their rows, which test_data.py checks.
MOVED_TABLES = {"accounts": "accounts_recoverycode"}


def promises(value):
    """Drops wording, and turns each list into a dictionary, which is free to grow."""
    if isinstance(value, dict):
        return {
            key: promises(each)
            for key, each in value.items()
            # A field that is called "description" has a dictionary as its value.
            if key not in WORDING or isinstance(each, dict)
        }
    if isinstance(value, list):
        return {name_of(each): each for each in map(promises, value)}
    return value


def inlined(value, schemas):
    """Puts each schema where it is used, since a program sees its shape and not its name."""
    if not isinstance(value, dict):
        return value
    if "$ref" in value:
        return inlined(schemas[value["$ref"].rpartition("/")[2]], schemas)
    return {key: inlined(each, schemas) for key, each in value.items()}


def name_of(item):
    is_parameter = isinstance(item, dict) and "in" in item
    return f"{item['name']} in {item['in']}" if is_parameter else json.dumps(item, sort_keys=True)


def with_any_ids(interfaces):
    """Staff may now name a recording or a speaker by other ids, as well as by its UUID."""

    def loosened(value):
        if not isinstance(value, dict):
            return value
        kept = {key: each for key, each in value.items() if (key, each) != ("format", "uuid")}
        return {key: each if key == "responses" else loosened(each) for key, each in kept.items()}

    converters = re.compile(r"<(uuid|any_uuid|recording|speaker):")
    interfaces["urls"] = {converters.sub("<", url): True for url in interfaces["urls"]}
    paths = interfaces["openapi"]["paths"]
    paths |= {path: loosened(each) for path, each in paths.items() if "{slug}" in path}


def test_everything_that_was_offered_still_is(released_tree, tmp_path):
    old = Installation(tmp_path, released_tree).script("interfaces.py")
    today = Installation(tmp_path).script("interfaces.py")
    old["environment"] = [name for name in old["environment"] if name.startswith(OUR_VARIABLES)]

    assert "put" in old["openapi"]["paths"]["/api/v1/speakers/{speaker_id}/recordings/{uuid}"]
    assert "/c/<slug:slug>/ recorder" in old["urls"]
    assert "--captions" in old["commands"]["batao stimuli import"]["parameters"]
    assert {"REDIS_URL", "BATAO_MODELS_DIR", "BATAO_DEEP_MEMORY_MB"} <= {*old["environment"]}
    assert old["jobs"]["fast_check"] == ["fast", "slow"]
    assert all(old["jobs"].values())
    assert "batao.run_job" in old["celery_tasks"]
    assert "payouts_entry" in old["apps"]["payouts"]["tables"]
    assert "0001_initial" in old["apps"]["payouts"]["migrations"]

    for app, table in MOVED_TABLES.items():
        old["apps"][app]["tables"].remove(table)
    old, today = promises(old), promises(today)
    for version in (old, today):
        schemas = version["openapi"]["components"].pop("schemas")
        version["openapi"] = inlined(version["openapi"], schemas)
        with_any_ids(version)
    assert differences(old, today) == []


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ({"urls": ["/a"]}, {"urls": ["/b", "/a"]}, True),
        ({"--out": {"help": "A folder."}}, {"--out": {"help": "Where to."}, "--rate": {}}, True),
        ({"urls": ["/a", "/b"]}, {"urls": ["/a", "/c"]}, False),
        ({"--port": {"default": 8000}}, {"--port": {"default": 8080}}, False),
        ({"properties": {"description": {"type": "string"}}}, {"properties": {}}, False),
    ],
)
def test_only_additions_and_wording_are_free(old, new, is_kept):
    assert (differences(promises(old), promises(new)) == []) == is_kept
