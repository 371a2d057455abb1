import os
import time
import uuid
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from collector.campaigns.models import Speaker
from collector.core.storage import files, store
from collector.jobs.models import Job
from collector.jobs.sweep import sweep
from collector.operations.audit import Audit
from collector.operations.doctor.storage import check_erasures
from collector.operations.leftovers import Sweep
from collector.privacy import uploads
from collector.privacy.deletion import delete_take
from collector.privacy.models import Upload
from collector.privacy.withdrawal import withdraw
from collector.recordings.models import Recording, Tombstone
from tests.collector.operations.keys import BASIC, LEAST, refusing_to_list_versions
from tests.support.factories import run_jobs


def orphan(hours=7, take=None, checked=False):
    """An original that has no row and no note, as the first release could leave one."""
    take = Recording(uuid=take or uuid.uuid4(), sha256="ab" * 32)
    for name in [take.original_name, take.working_name][: 1 + checked]:
        files.save(name, ContentFile(b"voice"))
        os.utime(store().path(name), (time.time() - hours * 3600,) * 2)
    return take.original_name


def stays(name):
    assert Sweep().run() == 0
    return store().exists(name)


def test_an_original_that_may_have_been_acknowledged_stays(app):
    unchecked, checked = orphan(), orphan(checked=True)
    delete_take(app.send(b"unwanted"))
    withdraw(app.speaker, Speaker.objects.all())
    assert stays(unchecked)
    assert stays(checked)


def test_a_note_that_a_rolled_back_database_still_has_erases_no_checked_take(app):
    take = Recording(uuid=uuid.uuid4(), sha256="ab" * 32)
    uploads.begin(app.speaker, orphan(take=take.uuid, checked=True))
    Upload.objects.update(began_at=timezone.now() - timedelta(hours=7))
    assert stays(take.original_name)
    files.delete(take.working_name)  # As `batao audit --repair` does.
    assert stays(take.original_name)


def test_a_deleted_take_that_was_stored_again_goes_at_once(app):
    take = app.send(b"deleted")
    delete_take(take)
    run_jobs()
    late = orphan(hours=0, take=take.uuid, checked=True)
    assert not stays(late)
    assert not store().exists(take.working_name)


def test_the_features_of_a_run_that_the_database_has_forgotten_go(campaign):
    running = campaign.trained_models.create(number=1, language="en")
    forgotten = f"recognisers/{running.pk + 1}"
    names = [running.checkpoint_name, f"{forgotten}/model.tar", f"{forgotten}/work/features-1"]
    for name in names:
        files.save(name, ContentFile(b"learnt"))
        os.utime(store().path(name), (time.time() - 7 * 3600,) * 2)
    assert [stays(name) for name in names] == [True, True, False]


def audio_in(s3, bucket):
    return [(name, data) for name, data in s3.everything(bucket) if "withdrawals/" not in name]


def unerased():
    return {it.name for it in Audit(timedelta(seconds=-5)).faults() if it.kind == "unerased"}


@pytest.mark.long
def test_versions_that_the_first_release_left_go_and_others_stay(app, s3, use_bucket):
    bucket = use_bucket(bucket=s3.new_bucket("Enabled"))
    erased, deleted_by_mistake = app.send(b"erased"), app.send(b"deleted by mistake")
    forgotten = Recording(uuid=uuid.uuid4(), sha256="ab" * 32)
    others = [erased.working_name, "releases/7/archive.tar", forgotten.original_name, "releases/x"]
    for name in others:
        files.save(name, ContentFile(name.encode()))
    delete_take(erased)
    Job.objects.all().delete()
    Tombstone.objects.update(files=[])
    for name in [erased.original_name, deleted_by_mistake.original_name, *others]:
        bucket.hide(name)
    bucket.begin_upload("releases/8/archive.tar")
    arriving = f"imports/{uuid.uuid4().hex}/upload.zip"
    bucket.begin_upload(arriving)
    assert unerased() == {erased.original_name, *others}

    sweep()
    run_jobs()
    kept = {forgotten.original_name, "releases/x"}
    left = {name for name, _ in audio_in(s3, bucket.bucket)}
    assert left - {arriving} == {deleted_by_mistake.original_name, *kept}
    assert unerased() == kept
    assert [file.name for file in bucket.unfinished()] == [arriving]


def test_four_permissions_erase_where_no_versions_are_kept(app, s3, use_key):
    bucket = use_key(BASIC)
    delete_take(app.send(b"voice"))
    files.save("releases/1/archive.tar", ContentFile(b"voice"))
    run_jobs()
    assert files.delete_folder("releases/1")
    assert audio_in(s3, bucket) == []
    assert (Sweep().run(), list(check_erasures())) == (0, [])


@pytest.mark.parametrize(("versioning", "erased"), [(None, True), ("Enabled", False)])
@pytest.mark.parametrize("code", ["AccessDenied", "NotImplemented"])
def test_versions_that_cannot_be_listed_are_not_called_erased(
    s3, use_bucket, versioning, erased, code
):
    bucket = use_bucket(bucket=s3.new_bucket(versioning))
    files.save("working/take", ContentFile(b"voice"))
    with refusing_to_list_versions(bucket, code):
        assert files.delete("working/take") == erased
    assert not bucket.exists("working/take")
    assert (s3.everything(bucket.bucket) == []) == erased


def test_what_a_key_can_only_hide_is_told_until_it_is_erased(app, s3, use_key):
    bucket = use_key(BASIC, "Enabled")
    take = app.send(b"voice")
    delete_take(take)
    run_jobs()
    assert not store().exists(take.original_name)
    assert (take.original_name, b"voice") in audio_in(s3, bucket)
    assert [finding.level for finding in check_erasures()] == ["fault"]
    assert take.original_name in unerased()
    sweep()
    run_jobs()
    assert "keeps old versions" in Job.objects.get(kind="drop_drafts").error

    s3.allow(bucket, LEAST)
    assert Sweep().run() == 0
    assert (audio_in(s3, bucket), list(check_erasures()), unerased()) == ([], [], set())
