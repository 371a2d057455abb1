import io
import random
from pathlib import Path

import pytest
from django.core.files import File
from django.core.files.base import ContentFile

from collector.core.storage import bucket, files, store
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
    assert [file.name for file in storage.walk("parts")] == ["parts/whole"]
    assert not storage.client.list_multipart_uploads(Bucket=storage.bucket).get("Uploads")


@pytest.mark.parametrize("versioning", [None, "Enabled", "Suspended"])
def test_deleting_leaves_no_version_marker_or_part(s3, use_bucket, versioning):
    name = s3.new_bucket()
    storage = use_bucket(bucket=name)
    for status in (None, versioning and "Enabled", versioning):
        if status:
            s3.set_versioning(status, name)
        for file in ("working/take", "releases/1/archive", "releases/1/deleted-before"):
            files.save(file, ContentFile(f"saved while {status}".encode()))
    for file in ("working/take-2", "releases/10/archive"):
        files.save(file, ContentFile(b"another"))
    storage.hide("releases/1/deleted-before")
    for file in ("working/take", "releases/1/of-a-killed-worker"):
        storage.client.create_multipart_upload(Bucket=name, Key=file)

    for _ in range(2):
        assert files.delete("working/take")
        assert files.delete_folder("releases/1")
        left = s3.everything(name)
        assert left == [("releases/10/archive", b"another"), ("working/take-2", b"another")]


def test_deleting_takes_a_half_written_copy_from_the_folder(monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", lambda *_: None)
        killed.setattr(Path, "unlink", lambda *_, **__: None)
        files.save("originals/one", ContentFile(b"1"))
        files.save("originals/two", ContentFile(b"22"))
    assert files.delete("originals/one")
    assert [file.size for file in store().walk()] == [2]
