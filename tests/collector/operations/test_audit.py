import json
import os
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from collector.campaigns.models import Campaign
from collector.cli.audit import command
from collector.jobs.sweep import sweep
from collector.operations.inventory import Inventory
from collector.privacy.deletion import delete_take
from stimuli.models import Stimulus
from stimuli.starter import install_starter_pool
from tests.support.clips import speech
from tests.support.factories import run_jobs


@pytest.fixture
def folder(settings):
    return Path(settings.MEDIA_ROOT)


@pytest.fixture
def take(app, vad):
    take = app.send(speech(1))
    run_jobs()
    take.refresh_from_db()
    return take


def audit(*options):
    result = CliRunner().invoke(command, ["--json", *options], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    return report


def faults(*options):
    return {(fault["kind"], fault["name"]) for fault in audit(*options)["faults"]}


def stray(path, hours):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"stray")
    os.utime(path, (time.time() - hours * 3600,) * 2)
    return path


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[100] ^= 1
    path.write_bytes(content)


def test_each_kind_of_fault_is_named(take, folder):
    install_starter_pool()
    assert audit("--grace", "0")["ok"]
    picture = Stimulus.objects.exclude(rendition="")[0].rendition
    flip_a_byte(folder / take.original_name)
    flip_a_byte(folder / picture)
    (folder / take.working_name).unlink()
    stray(folder / "originals/00/lost", hours=2)
    by_listing = {("missing", take.working_name), ("orphaned", "originals/00/lost")}
    assert faults("--quick") == by_listing
    assert faults() == by_listing | {("changed", take.original_name), ("changed", picture)}
    assert "1 missing, 2 changed, 1 orphaned" in CliRunner().invoke(command).output


def test_files_on_their_way_in_or_out_are_no_fault(app, folder):
    app.send(b"not checked yet")
    delete_take(app.send(b"awaits its erase job"))
    assert audit("--grace", "0")["ok"]
    stray(folder / "originals/00/its-row-is-coming", hours=0)
    stray(folder / "originals/00/.draft-x", hours=2)
    report = audit()
    assert (report["ok"], report["recent"], report["drafts"]) == (True, 1, 1)


def test_takes_that_come_and_go_during_the_audit_are_no_fault(app, monkeypatch):
    leaving, list_files = app.send(b"leaving"), Inventory.add_stored

    def meanwhile(inventory, files):
        delete_take(leaving)
        run_jobs()
        app.send(b"coming")
        list_files(inventory, files)

    monkeypatch.setattr(Inventory, "add_stored", meanwhile)
    assert faults("--grace", "0") == set()


def test_repair_rebuilds_working_copies_and_removes_only_our_old_orphans(take, folder):
    working, credit = folder / take.working_name, take.credited_ms
    whole = working.read_bytes()
    working.write_bytes(whole[:-4000])
    old, new = stray(folder / "working/00/old", 2), stray(folder / "working/00/new", 0)
    only_copy = stray(folder / "originals/00/made-after-the-backup", 900)
    Campaign.objects.update(rule_values={"max_duration_s": 1})
    foreign = stray(folder / "thesis/chapter.tex", 900)
    assert ("changed", take.working_name) in faults("--repair")
    run_jobs()
    take.refresh_from_db()
    assert (working.read_bytes(), take.credited_ms, take.status) == (whole, credit, "accepted")
    assert (old.exists(), new.exists(), foreign.exists()) == (False, True, True)
    assert only_copy.exists()


def test_repair_against_the_wrong_database_removes_nothing(app, folder):
    app.send(b"the only take that this database knows")
    others = [stray(folder / f"originals/00/{number}", 2) for number in range(30)]
    assert audit("--repair", "--originals")["orphaned"] == 30
    assert all(path.exists() for path in others)
    assert audit("--repair", "--originals", "--many-orphans")["ok"]


def test_a_daily_job_drops_abandoned_drafts_and_nothing_else(campaign, folder):
    abandoned = stray(folder / "originals/00/.draft-a", 7)
    kept = [stray(folder / "originals/00/.draft-b", 1), stray(folder / "originals/00/orphan", 99)]
    sweep()
    run_jobs()
    assert not abandoned.exists()
    assert all(path.exists() for path in kept)
