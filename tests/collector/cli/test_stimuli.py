import pytest
from click.testing import CliRunner

from collector.campaigns.models import Campaign
from collector.cli.main import main
from stimuli.models import Pool
from tests.stimuli.factories import folder_of, zip_of


@pytest.fixture
def run(db, monkeypatch):
    # The test database is migrated already.
    monkeypatch.setattr("collector.cli.stimuli.open_database", lambda: None)
    return lambda *words: CliRunner().invoke(main, ["stimuli", "import", *map(str, words)])


def test_a_zip_goes_into_a_pool_of_its_name_and_problems_are_plain_text(run, tmp_path):
    files = {"a.jpg": None, "[red]b.jpg": "x", "\x1b[2Jc.jpg": None}
    result = run(zip_of(tmp_path / "streets.zip", files))
    assert result.exit_code == 0
    assert result.stdout == (
        'Pool "streets": 1 added, 0 already there, 1 without captions, 2 problems.\n'
    )
    assert "[red]b.jpg: it is not a picture" in result.stderr
    assert "\\x1b[2Jc.jpg" in result.stderr


def test_a_campaign_names_the_pool_and_gets_its_pictures(run, tmp_path):
    Campaign.objects.create(slug="hindi", name="Hindi")
    source = folder_of(tmp_path / "a", {"a.jpg": None, "b.jpg": None, "c.jpg": None})
    assert 'Campaign "hindi": 2 added.' in run(source, "--campaign=hindi", "--sample=2").stdout
    assert 'Campaign "hindi": 1 added.' in run(source, "--campaign=hindi").stdout
    assert Pool.objects.get().name == "hindi"


def test_an_unknown_campaign_stops_before_any_work(run, tmp_path):
    Campaign.objects.create(slug="hindi", name="Hindi")
    result = run(folder_of(tmp_path / "a", {"a.jpg": None}), "--campaign", "hndi")
    assert result.exit_code == 1
    assert "The campaigns are: hindi." in result.stderr
    assert not Pool.objects.exists()


@pytest.mark.parametrize("files", [{"notes.md": "x"}, {"a.jpg": "x"}])
def test_an_import_that_brings_nothing_fails_and_leaves_no_pool(run, tmp_path, files):
    result = run(folder_of(tmp_path / "a", files))
    assert (result.exit_code, "Error: " in result.stderr) == (1, True)
    assert not Pool.objects.exists()
