import json

import pytest

from collector.operations.doctor import storage
from tests.collector.operations.test_doctor import troubles
from tests.support.server import free_port


@pytest.fixture(scope="module")
def own(s3):
    s3.client().create_bucket(Bucket="examined")
    return "examined"


def test_a_private_bucket_passes_and_is_left_empty(own, use_bucket):
    bucket = use_bucket(bucket=own)
    assert troubles(storage.check_storage) == ""
    assert list(bucket.walk()) == []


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
