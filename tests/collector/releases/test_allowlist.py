import gzip

import pytest

from collector.checks.models import Estimate
from collector.corpus import allowlist
from collector.releases import building
from collector.releases.forms import ChoiceForm
from collector.releases.layouts import LAYOUTS
from collector.statistics import snapshots
from qc.flags import ON_RECORDINGS
from tests.support.releases import export, make_speaker, make_take, metadata


def misheard(campaign):
    """Five speakers, so that their gender is shown, and a model that disagrees with each."""
    for _ in range(5):
        take = make_take(make_speaker(campaign), 0.05, "a dog")
        Estimate.objects.create(recording=take, gender="male")
        for name in ("noisy", "gender_mismatch", "brand_new"):
            take.flags.create(name=name, holds=False)


def all_text(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    read = (gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files)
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
        unlisted = ["brand_new", "gender_mismatch", "Heard as", "Disagreements"]
        assert [word for word in unlisted if word in text] == []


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
