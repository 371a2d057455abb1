import io
import random

import pytest
from django.core.files import File
from django.core.files.base import ContentFile

from collector.core.storage import bucket
from tests.support.server import free_port


def test_a_file_reads_back_whole_and_in_spans(either):
    data = random.Random(1).randbytes(700_000)
    for _ in range(2):
        assert either.save("spans/a/file", ContentFile(data)) == "spans/a/file"
    either.save("spans-other/file", ContentFile(b""))
    with either.open("spans/a/file") as file:
        assert (file.size, file.read()) == (len(data), data)
    assert b"".join(either.chunks("spans/a/file", 5, 600_001)) == data[5:600_001]
    assert b"".join(either.chunks("spans/a/file", 699_990)) == data[699_990:]
    assert [file[:2] for file in either.walk("spans")] == [("spans/a/file", len(data))]


def test_a_missing_file_is_not_an_outage(either):
    either.delete("nothing/here")
    assert not either.exists("nothing/here")
    assert list(either.walk("nothing")) == []
    with pytest.raises(FileNotFoundError):
        either.open("nothing/here")


@pytest.mark.parametrize("wrong", ["endpoint", "bucket"])
def test_an_outage_is_not_a_missing_file(use_bucket, wrong):
    options = {"endpoint": f"http://127.0.0.1:{free_port()}", "bucket": "no-such-bucket"}
    with pytest.raises(OSError, match=r"Connection|NoSuchBucket") as raised:
        use_bucket(**{wrong: options[wrong]}).open("any")
    assert not isinstance(raised.value, FileNotFoundError)


class Breaking(io.BytesIO):
    def read(self, size):
        if self.tell() > 6 * 2**20:
            raise ValueError("The source broke.")
        return super().read(size)


def test_a_large_file_goes_in_parts_and_a_broken_one_leaves_nothing(use_bucket, monkeypatch):
    monkeypatch.setattr(bucket, "PART_BYTES", 5 * 2**20)
    storage, data = use_bucket(), random.Random(2).randbytes(11 * 2**20)
    storage.save("parts/whole", ContentFile(data))
    assert b"".join(storage.chunks("parts/whole")) == data
    with pytest.raises(ValueError, match="broke"):
        storage.save("parts/broken", File(Breaking(data)))
    storage.client.create_multipart_upload(Bucket=storage.bucket, Key="parts/of-a-killed-worker")
    storage.drop_unfinished("parts")
    assert [file.name for file in storage.walk("parts")] == ["parts/whole"]
    assert not storage.client.list_multipart_uploads(Bucket=storage.bucket).get("Uploads")
