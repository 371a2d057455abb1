import json
import re

import pytest

from collector.operations.doctor import storage
from tests.collector.operations.keys import (
    BASIC,
    IN_PARTS,
    LEAST,
    UPLOADS,
    VERSIONS,
    refusing_to_list_versions,
)
from tests.collector.operations.test_doctor import troubles
from tests.support.server import free_port


@pytest.fixture(scope="module")
def own(s3):
    s3.client().create_bucket(Bucket="examined")
    return "examined"


@pytest.mark.parametrize("versioning", [None, "Enabled", "Suspended"])
def test_the_least_policy_passes_and_leaves_nothing(s3, use_key, versioning):
    bucket = use_key(LEAST, versioning)
    findings = list(storage.check_storage())
    assert {finding.level for finding in findings} == {"ok"}
    assert ("old versions and all" in findings[-1].text) == bool(versioning)
    assert s3.everything(bucket) == []


def refused(level):
    found = re.findall(rf"{level}: The bucket refuses (s3:\w+)", troubles(storage.check_storage))
    return set(found)


def test_each_missing_permission_is_named(s3, use_key):
    bucket = use_key(LEAST, "Enabled")
    # SeaweedFS asks for the first when the second is done for a single file.
    also = {
        "s3:GetObject": "s3:ListBucketMultipartUploads",
        "s3:ListBucket": "s3:ListBucketVersions",
    }
    for action in sorted(LEAST):
        s3.allow(bucket, LEAST - {action})
        findings = [it for it in storage.check_storage() if it.level != "ok" or "erased" in it.text]
        named = {(it.level, it.text.split()[3]) for it in findings}
        assert named == {("fault", f"{each},") for each in {action, also.get(action, action)}}


def test_versions_matter_only_where_they_are_kept(use_key):
    use_key(BASIC | IN_PARTS)
    assert (refused("fault"), refused("warning")) == (UPLOADS, VERSIONS)
    use_key(BASIC | IN_PARTS, "Enabled")
    assert refused("fault") == UPLOADS | VERSIONS


def test_a_server_that_only_pretends_to_erase_is_a_fault(s3, use_bucket, monkeypatch):
    bucket = use_bucket(bucket=s3.new_bucket("Enabled"))
    monkeypatch.setattr(bucket, "delete_version", lambda *_: None)
    assert "stayed after it was erased" in troubles(storage.check_storage)


def test_a_server_with_no_versioning_api_passes(s3, use_bucket):
    bucket = use_bucket(bucket=s3.new_bucket())
    with refusing_to_list_versions(bucket, "NotImplemented"):
        assert troubles(storage.check_storage) == ""
        assert list(bucket.remains()) == []
    assert s3.everything(bucket.bucket) == []


def test_a_bucket_whose_takes_anyone_can_read_is_a_fault(s3, own, use_bucket):
    use_bucket(bucket=own)
    takes = f"arn:aws:s3:::{own}/originals/*"
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": takes}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    s3.client().put_bucket_policy(Bucket=own, Policy=policy)
    try:
        assert troubles(storage.check_storage).startswith("fault: Anyone can read the bucket")
    finally:
        s3.client().delete_bucket_policy(Bucket=own)


def test_links_that_browsers_cannot_follow(own, use_bucket, settings):
    use_bucket(bucket=own, public_endpoint=f"http://127.0.0.1:{free_port()}")
    assert "this machine cannot reach" in troubles(storage.check_storage)
    settings.PUBLIC_URL = "https://speech.example.org"
    use_bucket(bucket=own)
    assert "browsers cannot reach. Set BATAO_S3_PUBLIC_ENDPOINT" in troubles(storage.check_storage)
    use_bucket(bucket=own, public_endpoint="none")
    assert troubles(storage.check_storage) == ""
