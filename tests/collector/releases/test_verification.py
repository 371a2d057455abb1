import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.core.refusals import Refusal
from collector.core.storage import files
from collector.corpus.selection import Choice
from collector.jobs.models import Job
from collector.releases import building
from tests.support.factories import run_jobs
from tests.support.releases import export, finished_archive, make_speaker, make_take, wav_of

HALF_A_SECOND = wav_of(bytes(16_000))


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (None, "is missing"),
        (b"", "zero bytes"),
        (b"not audio at all", "not a WAV file"),
        (HALF_A_SECOND[:-8000], "lasts 0.25 s, not 0.5 s"),
        (wav_of(bytes(32_000)), "lasts 1 s, not 0.5 s"),
    ],
    ids=["missing", "empty", "garbage", "truncated", "longer"],
)
def test_a_bad_file_stops_the_release_until_it_is_restored(campaign, speaker, stored, cause):
    make_take(speaker)
    name = make_take(speaker).working_name
    files.delete(name) if stored is None else files.save(name, ContentFile(stored))
    archive = finished_archive(campaign)
    assert (archive.state, archive.release.state) == ("failed", "frozen")
    assert cause in archive.error
    assert name in archive.error
    assert default_storage.listdir(archive.folder) == ([], [])

    files.save(name, ContentFile(HALF_A_SECOND))
    building.add_archive(archive.release, "wav", "whole")
    run_jobs()
    assert campaign.releases.get().state == "final"


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [(0.4, 0.2, "inverted"), (0, 0.5, "repeated"), (0.1, 2, "past the end")],
)
def test_a_bad_segment_stops_it_and_leaves_nothing(campaign, speaker, out, start, end, cause):
    make_take(speaker)
    make_take(speaker).segments.create(start_s=start, end_s=end)
    with pytest.raises(Refusal, match=cause):
        export(campaign, out)
    assert list(out.parent.iterdir()) == []


def test_a_leak_stops_it(campaign, speaker):
    make_take(speaker)
    make_take(make_speaker(campaign))
    release = finished_archive(campaign).release
    release.members.update(person=1, split="train")
    release.members.filter(voice__speaker=speaker).update(split="test")
    leaking = building.add_archive(release, "nemo", "whole")
    run_jobs()
    leaking.refresh_from_db()
    assert "are one person" in leaking.error


def test_an_interrupted_export_leaves_nothing(campaign, speaker, out):
    make_take(speaker)
    archive = building.start(campaign, None, Choice(), "wav", stored=False)

    def interrupt(_done):
        if list(out.parent.rglob("*.wav")):
            assert not out.exists()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        building.write_folder(archive, out, interrupt)
    assert list(out.parent.iterdir()) == []
    assert campaign.releases.get().state != "final"


def test_a_storage_outage_only_delays_it(campaign, speaker, monkeypatch):
    make_take(speaker)

    def unreachable(*_names):
        raise OSError(5, "Input/output error")

    with monkeypatch.context() as patched:
        patched.setattr("collector.core.storage.folder.FolderStorage._open", unreachable)
        archive = finished_archive(campaign)
    assert (archive.state, Job.objects.get(kind="build_archive").attempts) == ("building", 0)
    Job.objects.update(due_at=speaker.joined_at)
    run_jobs()
    assert campaign.releases.get().state == "final"
