import io
import tarfile

import pytest
from django.core.files.storage import default_storage

from collector.core.storage import files
from collector.corpus.selection import Choice
from collector.recordings.models import public_id
from collector.releases import building, recalls
from collector.releases.models import Archive, Item, Member
from tests.support.factories import run_jobs
from tests.support.releases import (
    checksums_hold,
    finished_archive,
    make_speaker,
    make_take,
    metadata,
)


def withdraw(take):
    name = public_id(take.pk)
    recalls.remove_recordings(take.campaign, [take.pk])
    files.delete(take.working_name)
    take.delete()
    return name


def unpacked(archive, folder):
    with files.reading(archive.stored_name) as file:
        data = file.read()
    assert len(data) == archive.size
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    assert checksums_hold(folder / archive.title)
    return folder / archive.title


def test_an_archive_gives_way_to_one_revision(campaign, speaker, out):
    kept = make_take(make_speaker(campaign))
    leaving = [make_take(speaker, text="private words") for _ in range(2)]
    old = finished_archive(campaign)
    gone = [withdraw(take) for take in leaving]
    recalls.forget_speaker(speaker)
    assert not Archive.objects.filter(state="ready")
    assert list(Item.objects.values_list("recording", flat=True)) == [kept.pk]
    assert Member.objects.get(voice__speaker=speaker).profile == {}

    run_jobs()
    new = Archive.objects.get(state="ready")
    assert not default_storage.exists(old.stored_name)
    assert (old.version, new.version, new.release.recordings) == ("1.0", "1.1", 1)
    folder = unpacked(new, out)
    assert [row["recording"] for row in metadata(folder)] == [public_id(kept.pk)]
    assert (folder / "withdrawn.txt").read_text().split() == gone
    later = unpacked(finished_archive(campaign), out)
    assert (later / "withdrawn.txt").read_text().split() == gone


@pytest.mark.parametrize("moment", ["begin", "finish"])
def test_a_withdrawal_during_a_build_restarts_it(campaign, speaker, out, monkeypatch, moment):
    kept, leaving = make_take(speaker), make_take(speaker)
    first = building.start(campaign, None, Choice(), "wav")
    owner, name = (building, "mark_building") if moment == "begin" else (files, "save")
    step = getattr(owner, name)

    def then_withdraw(*arguments):
        step(*arguments)
        withdraw(leaving)

    with monkeypatch.context() as patched:
        patched.setattr(owner, name, then_withdraw)
        run_jobs()
    assert not default_storage.exists(first.stored_name)
    run_jobs()
    folder = unpacked(Archive.objects.get(state="ready"), out)
    assert [row["recording"] for row in metadata(folder)] == [public_id(kept.pk)]


def test_a_group_that_falls_under_five_is_generalised_in_the_revision(campaign, out):
    takes = [make_take(make_speaker(campaign)) for _ in range(5)]
    assert metadata(unpacked(finished_archive(campaign), out))[0]["speaker_gender"] == "female"
    withdraw(takes[0])
    run_jobs()
    revised = unpacked(Archive.objects.get(state="ready"), out)
    assert metadata(revised)[0]["speaker_gender"] == "generalised"


def test_a_release_that_loses_everything_has_no_archive(campaign, speaker):
    take = make_take(speaker)
    old = finished_archive(campaign)
    withdraw(take)
    run_jobs()
    assert not default_storage.exists(old.stored_name)
    assert "withdrawn" in Archive.objects.get(state="failed").error
