import json

import pytest

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.operations.backup import marks, tables
from collector.operations.backup.folder import Folder
from collector.operations.backup.restore import Restore
from collector.operations.backup.save import Backup
from collector.privacy.deletion import delete_take
from tests.support.factories import App, make_campaign, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "backup")


def back_up(folder):
    backup = Backup(folder, print)
    backup.make()
    return backup


def sound_files(folder):
    restore = Restore(folder, pytest.fail)
    restore.check()
    return restore.files


def test_nothing_that_goes_wrong_later_spoils_the_last_backup(folder, settings, monkeypatch):
    app = App(make_campaign())
    first = app.send(b"first")
    back_up(folder)
    app.send(b"second")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "replace", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            back_up(folder)
    assert sound_files(folder) == 1

    (settings.MEDIA_ROOT / first.original_name).write_bytes(b"rot")
    again = back_up(folder)
    assert (again.copied, again.faults, sound_files(folder)) == (0, 0, 2)

    with folder.locked(), pytest.raises(Refusal, match="Another backup"):
        back_up(folder)
    first.delete()  # As in a database that was wiped, or put back to an earlier day.
    with pytest.raises(Refusal, match="takes that this database lacks"):
        back_up(folder)
    assert sound_files(folder) == 2


def test_a_take_deleted_before_it_is_copied_is_marked_and_a_lost_one_reported(
    folder, settings, monkeypatch
):
    app = App(make_campaign())
    leaving, lost, copy = app.send(b"leaving"), app.send(b"lost"), Backup._copy_files
    (settings.MEDIA_ROOT / lost.original_name).unlink()

    def meanwhile(*arguments):
        delete_take(leaving)
        run_jobs()
        copy(*arguments)

    monkeypatch.setattr(Backup, "_copy_files", meanwhile)
    assert back_up(folder).faults == 1
    [mark] = marks.read(folder.path)
    assert mark.startswith("take-")
    assert leaving.uuid.hex not in mark


def test_what_cannot_be_restored_safely_is_refused_by_its_cause(folder, settings, tmp_path):
    def refused(cause, *records):
        with pytest.raises(Refusal, match=cause):
            Restore(folder, print).restore_all(records)

    make_campaign()
    folder.path.mkdir()
    refused("no finished backup")
    (tmp_path / "notes.txt").write_text("Asha withdrew")
    with pytest.raises(Refusal, match="holds other things"):
        back_up(Folder(tmp_path))
    back_up(folder)
    refused("Line 1 of", tmp_path / "notes.txt")
    refused("not empty")
    settings.SECRET_KEY = "another key"
    refused("BATAO_SECRET_KEY is not the backup's key")

    good = json.loads(folder.manifest_path.read_text())
    for change in ({"format": 99}, {"migrations": [*good["migrations"], "recordings.0999_x"]}):
        folder.manifest_path.write_text(json.dumps(good | change))
        refused("A newer Batao")
    folder.manifest_path.write_text(json.dumps(good))
    next(folder.snapshots.glob("*/campaigns_campaign.tsv")).write_text("")
    refused("campaigns_campaign.tsv is missing or changed")
    assert Campaign.objects.count() == 1


def test_every_table_is_in_a_backup(settings):
    left_out = {"django_migrations", settings.CACHES["default"]["LOCATION"]}
    known = {table.name for table in tables.installed()} | left_out
    assert known == set(tables.connection.introspection.table_names())
