import pytest

from collector.corpus.selection import Choice, choose
from collector.ingest import sources
from collector.ingest.media.models import Run
from collector.releases import access, building
from tests.support.factories import make_staff
from tests.support.releases import finished_archive, licensed, make_speaker, make_take


@pytest.fixture
def correct(campaign, client):
    client.force_login(make_staff(licensed(campaign), "coordinator"))

    def post(source, licence, **more):
        fields = {"source": source.pk, "licence": licence} | more
        return client.post(f"/console/{campaign.slug}/sources/licence", fields, follow=True).text

    return post


def ingested(campaign, folder, licence):
    given = sources.SourceDetails(folder, licence, name=folder.name)
    source = sources.save_source(sources.source_for(campaign, given, []))
    make_take(None, 0.05, campaign=campaign, source=source)
    return source


def test_a_corrected_source_joins_the_release_and_resumes_in_any_spelling(
    campaign, correct, tmp_path
):
    make_take(make_speaker(campaign))
    wrong, other = (ingested(campaign, tmp_path / name, "CC BY 40") for name in "ab")
    assert "Corrected the licence of 1 source." in correct(wrong, "CC-BY-4.0")
    assert choose(campaign, Choice()).left_out == [("under another licence, CC BY 40", 1)]
    again = ingested(campaign, tmp_path / "a", "cc by 4")
    assert (again, again.legal_basis) == (wrong, "Used under its licence, CC-BY-4.0.")
    assert campaign.sources.get(pk=other.pk).licence == "CC BY 40"


def test_all_sources_under_one_licence_and_the_videos_still_to_come(campaign, correct, tmp_path):
    named = {"a": "MIT", "b": "mit licence", "c": "CC0"}
    first, *_others = (ingested(campaign, tmp_path / k, name) for k, name in named.items())
    Run.objects.create(campaign=campaign, licence="MIT", legal_basis="By contract", max_bytes=1)
    assert "of 2 sources." in correct(first, "ODbL", alike="on")
    assert [it.licence for it in campaign.sources.order_by("pk")] == ["ODbL", "ODbL", "CC0"]
    assert list(Run.objects.values_list("licence", "legal_basis")) == [("ODbL", "By contract")]


def test_a_release_under_the_wrong_licence_loses_the_recordings(campaign, correct, tmp_path):
    spoken = make_take(make_speaker(campaign))
    source = ingested(campaign, tmp_path, "CC-BY-4.0")
    archive = finished_archive(campaign)
    correct(source, "CC BY 4.0")
    assert access.is_downloadable(archive)
    correct(source, "CC BY-NC 4.0")
    assert not access.is_downloadable(archive)
    assert [item.recording for item in archive.release.items.all()] == [spoken]
    assert archive.release.withdrawn.count() == 1


def test_a_refused_correction_names_its_cause(campaign, correct, tmp_path):
    source = ingested(campaign, tmp_path, "MIT")
    assert "Name the licence" in correct(source, " \0")
    assert "at most 100 characters" in correct(source, "x" * 101)
    building.start(campaign, None, Choice(), "wav")
    assert "being frozen" in correct(source, "CC0")
    assert campaign.sources.get().licence == "MIT"
