from unittest import mock

import pytest

from collector.checks.scheduling import stuck_fast_checks
from collector.core.storage import files
from collector.operations.audit import Audit
from collector.operations.backup.folder import Folder
from collector.operations.backup.restore import Restore
from collector.operations.backup.save import Backup
from tests.qc.sounds import measure, take
from tests.support.clips import speech
from tests.support.factories import run_jobs

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("vad")]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "backup")


@pytest.fixture
def truncated(app, folder, settings):
    """A take that was backed up, and then cut short before its first check."""
    recording = app.send(speech(1))
    Backup(folder, pytest.fail).make()
    (settings.MEDIA_ROOT / recording.original_name).write_bytes(speech(1)[: len(speech(1)) // 2])
    return recording


def restored_credit(app, folder):
    Restore(folder, pytest.fail).restore_faulty_files()
    run_jobs()
    run_jobs()
    assert not list(Audit().faults())
    return app.get("progress")["credited_s"]


def test_a_truncated_take_waits_in_sight_and_then_gets_full_credit(
    app, campaign, folder, truncated
):
    run_jobs()
    assert app.take(truncated)["status"] == "pending"
    assert "batao restore --files" in stuck_fast_checks(campaign).get().error
    assert restored_credit(app, folder) == pytest.approx(measure(take(1)).voiced_s)


def test_a_take_that_was_credited_while_truncated_is_measured_again(app, folder, truncated):
    with mock.patch.object(files, "sha256", return_value=truncated.sha256):
        run_jobs()
    whole_s = measure(take(1)).voiced_s
    assert 0 < app.get("progress")["credited_s"] < whole_s * 0.7
    assert restored_credit(app, folder) == pytest.approx(whole_s)


def test_a_working_copy_that_the_backup_lacks_is_made_again(app, folder, settings):
    recording = app.send(speech(1))
    Backup(folder, pytest.fail).make()
    run_jobs()
    for name in (recording.original_name, recording.working_name):
        (settings.MEDIA_ROOT / name).unlink()
    assert restored_credit(app, folder) == pytest.approx(measure(take(1)).voiced_s)
