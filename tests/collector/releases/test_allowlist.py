import gzip
import re
from importlib import import_module

import pytest
from django.apps import apps

from collector.checks.models import Estimate
from collector.core.storage import files, store
from collector.corpus import allowlist
from collector.releases import access, building
from collector.releases.forms import ChoiceForm
from collector.releases.layouts import LAYOUTS
from collector.statistics import snapshots
from qc.flags import ON_RECORDINGS
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import export, finished_archive, make_speaker, make_take, metadata

OPINION = re.compile("gender_mismatch|Heard as|Disagreements")


def misheard(campaign):
    """Five speakers, so that their gender is shown, and a model that disagrees with each."""
    for _ in range(5):
        take = make_take(make_speaker(campaign), 0.05, "a dog")
        Estimate.objects.create(recording=take, gender="male")
        for name in ("noisy", "gender_mismatch", "brand_new"):
            take.flags.create(name=name, holds=False)


def stored(archive):
    with files.reading(archive.stored_name) as tar:
        return tar.read().decode(errors="ignore")


def all_text(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    read = (gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in paths)
    return b"".join(read).decode(errors="ignore")


def test_no_layout_carries_what_is_not_listed_even_if_it_was_frozen(campaign, out):
    misheard(campaign)
    assert any(it.key == "gender-matrix" and it.rows for it in snapshots.current(campaign).tables)
    release = export(campaign, out / "first")
    for item in release.items.all():
        assert item.content["flags"] == ["noisy"]
        item.content |= {"flags": ["brand_new", "gender_mismatch", "noisy"], "brand_new": "field"}
        item.save()
    for layout in LAYOUTS:
        archive = building.add_archive(release, layout, "whole", stored=False)
        building.write_folder(archive, out / layout, lambda _done: None)
        text = all_text(out / layout)
        assert "noisy" in text
        assert "brand_new" not in text
        assert not OPINION.search(text)


@pytest.mark.parametrize("route", ["flag", "statistics", "left out", None])
def test_an_upgrade_stops_and_rebuilds_only_the_archives_that_carried_it(
    campaign, client, monkeypatch, route
):
    misheard(campaign)
    with monkeypatch.context() as earlier:
        if route == "statistics":
            earlier.setattr(allowlist, "TABLES", ["*"])
        elif route:
            earlier.setattr(allowlist, "FLAGS", ON_RECORDINGS)
        if route == "left out":
            make_take(make_speaker(campaign), 0.05)
        old = finished_archive(campaign, without_flags=["gender_mismatch"] * (route == "left out"))
    assert bool(OPINION.search(stored(old))) == bool(route)
    access.set_public(old.release, make_staff(campaign, "coordinator"), True)

    upgrade = import_module("collector.releases.migrations.0006_no_heard_gender")
    upgrade.remove_heard_gender(apps, None)
    assert access.is_downloadable(old) == (not route)
    assert not OPINION.search(client.get(f"/releases/{campaign.slug}/1/").text)
    run_jobs()
    [new] = access.downloadable_archives(campaign.releases.get())
    assert new.version == ("1.1" if route else "1.0")
    assert not OPINION.search(stored(new))
    assert [it.name for it in store().walk() if it.name.endswith(".tar")] == [new.stored_name]


def test_a_clip_has_exactly_the_listed_fields(campaign, speaker, out):
    make_take(speaker)
    export(campaign, out)
    asked = [*allowlist.SPEAKER_FIELDS, *(question["key"] for question in campaign.questions)]
    listed = {*allowlist.CLIP_FIELDS, *allowlist.RECORDING_FIELDS, "file", "segments"}
    assert metadata(out)[0].keys() == listed | {f"speaker_{key}" for key in asked}


@pytest.mark.parametrize(("flag", "is_valid"), [("noisy", True), ("gender_mismatch", False)])
def test_the_form_leaves_out_only_by_listed_flags(campaign, flag, is_valid):
    assert ChoiceForm(campaign, {"without_flags": [flag]}).is_valid() == is_valid


def test_every_listed_flag_exists():
    assert set(allowlist.FLAGS) < set(ON_RECORDINGS)
