"""A pilot on SQLite and a folder is backed up, restored, moved to production and brought back."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.collector.operations.installations import Installation
from tests.support.clips import speech
from tests.support.programs import S3, Postgres
from tests.support.server import Phone, until

pytestmark = pytest.mark.long

PAY_AND_RELEASE = r"""
from collector.campaigns.models import Speaker
from collector.checks.models import VoicePrint
from collector.corpus import selection
from collector.releases import building
from tests.support.factories import make_staff
from tests.support.pay import give_details, hear_everyone, pay

first = Speaker.objects.earliest("pk")
coordinator = make_staff(first.campaign, "coordinator")
first.name = first.answers["odd"] = 'टैब\t\\N\r\n\\.\n\b\f\v "x" \u2028 \\'
first.joined_at = first.joined_at.replace(microsecond=120000)
first.save()
VoicePrint.objects.create(speaker=first, model="", vector=bytes(range(256)), seconds=0.1 + 0.2)
first.campaign.speaker_checks.update(stage="done")
for speaker in Speaker.objects.all():
    give_details(speaker)
hear_everyone(first.campaign, coordinator)
pay(first.campaign, coordinator)
building.start(first.campaign, coordinator, selection.Choice(with_unfinished=True), "wav")
"""
ON_ITS_WAY_IN = "(name, speaker_id, began_at, is_void) VALUES ('originals/x', 1, '2026-01-01', 0)"
LATER = {"DJANGO_SETTINGS_MODULE": "tests.collector.operations.later.settings"}
LEDGER = ["payouts.Batch", "payouts.Payment", "payouts.Entry"]


def wait_for_jobs(server):
    undone = "SELECT 1 FROM jobs_job WHERE lane != 'deep' AND state != 'done'"
    until(lambda: not server.sql(undone), "the jobs")


@contextmanager
def uploading(phone):
    """Sends takes, and deletes every other one, without a pause."""
    stop, stimulus = threading.Event(), phone.get("stimuli")[0]["id"]

    def send():
        sent = 0
        while not stop.wait(0.02):
            answer = phone.put(f"take {(sent := sent + 1)}".encode(), stimulus)
            assert answer.status_code == 201, answer.text
            if sent % 2:
                phone.http.delete(
                    f"{phone.url}/recordings/{answer.json()['id']}"
                ).raise_for_status()
        return sent

    with ThreadPoolExecutor() as pool:
        sending = pool.submit(send)
        try:
            yield
        finally:
            stop.set()
        assert sending.result() > 2


@pytest.fixture(scope="module")
def pilot(tmp_path_factory, migrated_folder, vad):
    """`early` was made under load. Then a speaker withdrew, and `late` is its second run."""
    root = tmp_path_factory.mktemp("backups")
    early, late = root / "early", root / "late"
    shutil.copytree(migrated_folder, root / "pilot" / "data")
    with Installation(root / "pilot") as server:
        server.sql("UPDATE campaigns_terms SET required_s = 1, qualifying_pay = 500.10")
        stays, leaves = Phone(server), Phone(server)
        takes = [
            phone.put(speech(number)).json()["id"]
            for number, phone in enumerate([stays, stays, leaves], 1)
        ]
        stays.settled(), leaves.settled()
        wait_for_jobs(server)
        server.python(PAY_AND_RELEASE)
        wait_for_jobs(server)
        server.sql(f"INSERT INTO privacy_upload {ON_ITS_WAY_IN}")
        with uploading(Phone(server)):
            server.batao("backup", early)
        server.sql("DELETE FROM privacy_upload")
        shutil.copytree(early, late)
        leaves.http.post(f"{leaves.url}/withdrawal").raise_for_status()
        stays.http.delete(f"{stays.url}/recordings/{takes[1]}").raise_for_status()
        newest = stays.put(b"has the highest number").json()["id"]
        stays.http.delete(f"{stays.url}/recordings/{newest}").raise_for_status()
        wait_for_jobs(server)
    said = server.batao("backup", late)
    return SimpleNamespace(server=server, early=early, late=late, said=said, was=server.contents())


def holds(folder, audio):
    return any(path.read_bytes() == audio for path in folder.rglob("*") if path.is_file())


def test_a_second_backup_copies_what_is_new_drops_what_was_erased_and_is_private(pilot):
    assert [holds(pilot.early, speech(n)) for n in (1, 2, 3)] == [True, True, True]
    assert [holds(pilot.late, speech(n)) for n in (1, 2, 3)] == [True, False, False]
    assert " 0 already there" not in pilot.said
    assert len(list((pilot.late / "snapshots").iterdir())) == 1
    assert not [path for path in pilot.late.rglob("*") if path.stat().st_mode & 0o077]


def test_a_pilot_goes_to_production_and_back_unchanged(pilot, tmp_path):
    assert all(pilot.was[model] for model in [*LEDGER, "checks.FingerprintKey", "corpus.Archive"])
    with Postgres(None, "fsync=off") as postgres, S3() as s3:
        production = Installation(tmp_path / "production", **postgres.environment, **s3.environment)
        production.batao("restore", pilot.late)
        assert production.contents() == pilot.was
        production.batao("audit", "--grace", "0")
        production.batao("backup", tmp_path / "backup")

        [(every,)] = postgres.sql(
            "SELECT string_agg(tablename, ',') FROM pg_tables "
            "WHERE schemaname = 'public' AND tablename != 'django_migrations'"
        )
        postgres.sql(f"TRUNCATE {every}")
        production.environment |= LATER
        production.python("import django.core.management as it; it.call_command('migrate')")
        said = production.batao("restore", pilot.early)
        assert "Speakers withdrawn again: 1." in said  # The bucket outlived the database.
        assert postgres.sql("SELECT count(*), min(text) FROM later_note") == [(3, "")]

    laptop = Installation(tmp_path / "laptop")
    laptop.batao("restore", tmp_path / "backup")
    assert laptop.contents() == pilot.was
    for query in (
        "SELECT uuid, received_at FROM recordings_recording ORDER BY id",
        "SELECT joined_at FROM campaigns_speaker ORDER BY id",
    ):
        assert laptop.sql(query) == pilot.server.sql(query)
    last = "SELECT seq FROM sqlite_sequence WHERE name = 'payouts_payment'"
    assert laptop.sql(last)[0][0] >= pilot.server.sql(last)[0][0] + 10_000


def test_a_restore_that_stopped_half_way_can_be_run_again(pilot, tmp_path, migrated_folder):
    backup = shutil.copytree(pilot.late, tmp_path / "backup")
    [original] = [it for it in backup.glob("files/*/*") if it.read_bytes() == speech(1)]
    original.write_bytes(speech(1)[::-1])
    shutil.copytree(migrated_folder, tmp_path / "new" / "data")
    new = Installation(tmp_path / "new")
    assert f"{original} is missing or changed" in new.batao("restore", backup, status=1)
    assert not new.sql("SELECT 1 FROM campaigns_speaker")
    new.batao("restore", pilot.late)
    assert new.contents() == pilot.was

    assert "is not empty" in new.batao("restore", pilot.early, status=1)
    [stored] = [it for it in new.data.glob("files/originals/*/*") if it.read_bytes() == speech(1)]
    stored.write_bytes(b"rot")
    new.batao("restore", pilot.late, "--files")
    assert stored.read_bytes() == speech(1)


def test_a_later_batao_restores_a_live_backup_less_those_who_left(pilot, tmp_path, migrated_folder):
    shutil.copytree(migrated_folder, tmp_path / "new" / "data")
    new = Installation(tmp_path / "new", **LATER)
    said = new.batao("restore", pilot.early, "--withdrawals", pilot.late)
    assert "Speakers withdrawn again: 1." in said
    assert [holds(new.data, speech(n)) for n in (1, 2, 3)] == [True, False, False]
    assert new.sql("SELECT count(*) FROM later_note") == [(3,)]
    assert not new.sql("SELECT 1 FROM privacy_upload")  # The sweep would erase its take.
    for query in (
        "SELECT name, credited_ms, kept_ms, withdrawn_at IS NULL FROM campaigns_speaker",
        "SELECT * FROM payouts_payment",
        "SELECT * FROM payouts_entry",
    ):
        assert new.sql(query) == pilot.server.sql(query)
    new.batao("audit", "--grace", "0")
