import uuid
from datetime import timedelta
from pathlib import Path

import pytest
from django.db.models import F

from collector.core.storage import files, store
from collector.operations.leftovers import Sweep
from collector.privacy import uploads
from collector.privacy.models import Upload
from collector.recorder import upload
from collector.recordings.models import Recording
from tests.support.factories import App, run_jobs


class Killed(BaseException):
    pass


def die(*_, **__):
    raise Killed


@pytest.fixture
def killed(monkeypatch):
    """Send a take to a server that dies before the row or, `half_way`, before the file is whole."""

    def send(app, audio, half_way=False, **fields):
        with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
            patch.setattr(upload, "_commit", die)
            if half_way:
                patch.setattr(Path, "replace", die)
                patch.setattr(Path, "unlink", lambda *_, **__: None)
            app.put(audio, **fields)
        return Upload.objects.latest("pk").name

    return send


def stored():
    return sorted(b"".join(store().chunks(file.name)) for file in store().walk("originals"))


def age_the_notes():
    Upload.objects.update(began_at=F("began_at") - timedelta(hours=7))


def test_a_withdrawal_erases_that_speakers_uploads_with_no_row(app, campaign, killed, either):
    before = stored()
    killed(app, b"theirs")
    killed(App(campaign), b"somebody else's")
    assert app.post("withdrawal").status_code == 200
    run_jobs()
    assert stored() == sorted([*before, b"somebody else's"])
    assert Upload.objects.get().speaker != app.speaker


def test_a_withdrawal_erases_a_half_written_upload(app, killed):
    killed(app, b"theirs", half_way=True)
    assert stored() == [b"theirs"]
    app.post("withdrawal")
    run_jobs()
    assert stored() == []


def test_an_upload_that_is_never_sent_again_goes_and_can_still_be_sent(app, killed):
    take = uuid.uuid4()
    killed(app, b"voice", take=take)
    Sweep().run()
    assert stored() == [b"voice"]
    age_the_notes()
    Sweep().run()
    assert (stored(), Upload.objects.count()) == ([], 0)
    assert app.put(b"voice", take=take).status_code == 201
    assert (stored(), Upload.objects.count()) == ([b"voice"], 0)


def test_a_take_that_is_sent_again_is_never_erased(app, killed, monkeypatch):
    take, save = uuid.uuid4(), files.save
    name = killed(app, b"voice", take=take)
    age_the_notes()

    def save_and_sweep(*file):
        save(*file)
        Sweep().run()

    monkeypatch.setattr(files, "save", save_and_sweep)
    assert app.put(b"voice", take=take).status_code == 201
    uploads.erase(name)
    assert (stored(), Upload.objects.count()) == ([b"voice"], 0)


@pytest.mark.parametrize("moment", ["during the erasure", "the clock jumps"])
def test_an_upload_whose_file_may_have_gone_is_not_acknowledged(app, killed, monkeypatch, moment):
    take, answers, save, delete = uuid.uuid4(), [], files.save, files.delete
    killed(app, b"voice", take=take)

    def send():
        answers.append(app.put(b"voice", take=take).status_code)

    def sweep():
        age_the_notes()
        Sweep().run()

    with monkeypatch.context() as patch:
        if moment == "during the erasure":
            patch.setattr(files, "delete", lambda name: send() or delete(name))
            sweep()
        else:
            patch.setattr(files, "save", lambda *file: save(*file) or sweep())
            send()
    assert (answers, stored(), Recording.objects.count()) == ([503], [], 0)
    send()
    assert (answers, stored(), Upload.objects.count()) == ([503, 201], [b"voice"], 0)


def test_a_large_upload_is_not_in_the_temporary_folder_meanwhile(
    app, settings, tmp_path, monkeypatch
):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE, settings.FILE_UPLOAD_TEMP_DIR = 1000, tmp_path
    seen, save = [], files.save
    monkeypatch.setattr(
        files, "save", lambda *it: seen.extend(tmp_path.glob("*.upload*")) or save(*it)
    )
    app.send(b"voice" * 1000)
    assert (seen, stored()) == ([], [b"voice" * 1000])


def test_retries_during_an_outage_leave_one_note(app, monkeypatch):
    def fail(*_):
        raise OSError

    monkeypatch.setattr(store(), "_save", fail)
    take = uuid.uuid4()
    assert [app.put(b"voice", take=take).status_code for _ in range(3)] == [503] * 3
    assert Upload.objects.count() == 1
