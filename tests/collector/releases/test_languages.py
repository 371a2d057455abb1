"""Each language is released under its own name, with one set of splits for all of them."""

from collections import Counter

import pytest
from django.db import transaction

from collector.campaigns import consent, languages
from collector.checks import speaker_languages
from collector.core.refusals import Refusal
from collector.privacy.deletion import delete_take
from collector.recordings.models import public_id
from collector.releases import access, building, splits
from tests.support.factories import make_campaign, make_staff, run_jobs
from tests.support.releases import export, licensed, make_speaker, make_take, metadata


@pytest.fixture
def campaign(db):
    made = licensed(make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"}))
    made.current_consent().texts.create(language="bn", text="আমি রাজি।")
    return made


def spoken(campaign, language, **fields):
    return make_take(make_speaker(campaign, language=language, **fields), 0.05)


def test_a_language_goes_out_with_its_own_name_clips_and_consent(campaign, out):
    spoken(campaign, "hi")
    bengali = spoken(campaign, "bn")
    release = export(campaign, out, language="Bengali")
    assert release.archives.get().title == "trial-bn-1.0-wav-whole"
    [clip] = metadata(out)
    assert (clip["recording"], clip["language"]) == (public_id(bengali.pk), "bn")
    sheet = (out / "README.md").read_text()
    assert sheet.startswith("# Trial (Bengali), release 1.0")
    assert all(it in sheet for it in ("speech in Bengali,", "আমি রাজি।", "| Recordings | 1 |"))
    assert not any(it in sheet for it in ("Hindi", "I agree"))
    assert release.left_out == []
    with pytest.raises(Refusal, match="not one of this campaign's languages"):
        export(campaign, out / "other", language="ta")


def test_all_together_each_clip_keeps_its_language(campaign, out):
    for code in ("hi", "bn"):
        spoken(campaign, code)
    export(campaign, out / "cv", "commonvoice")
    for code, name in ("hi", "Hindi"), ("bn", "Bengali"):
        _header, row = (out / "cv" / f"ss-corpus-{code}.tsv").read_text().splitlines()
        assert f"\t{name}\t" in row
    assert "speech in Hindi and Bengali," in (out / "cv" / "README.md").read_text()
    export(campaign, out / "kaldi", "kaldi")
    said = [path.read_text().split()[1::2] for path in out.glob("kaldi/data/*/utt2lang")]
    assert sorted(code for codes in said for code in codes) == ["bn", "hi"]


def test_a_person_has_one_split_in_every_language(campaign, out):
    for _ in range(10):
        spoken(campaign, "bn", merged_into=spoken(campaign, "hi").speaker)
    found = []
    for code in ("bn", "hi"):
        assert not export(campaign, out / code, language=code).split_caution
        found.append({clip["speaker"]: clip["split"] for clip in metadata(out / code)})
    assert found[0] == found[1]
    assert Counter(found[0].values()) == {"train": 8, "dev": 1, "test": 1}


def test_a_small_language_among_large_ones_gets_dev_and_test():
    strata = {n: ("female", "", "bn" if n % 10 == 0 else "hi") for n in range(100)}
    placed = splits.assign_splits(strata, {})
    assert Counter(placed[n] for n in range(0, 100, 10)) == {"train": 8, "dev": 1, "test": 1}


def test_a_recall_revises_only_the_releases_that_held_it(campaign, client, out):
    gone = spoken(campaign, "bn")
    for code in ("hi", "bn"):
        spoken(campaign, code)
    client.force_login(boss := make_staff(campaign, "coordinator"))
    for code in ("bn", "", "hi"):
        form = {"layout": "wav", "form": "whole", "language": code}
        client.post("/console/trial/releases/", form)
        run_jobs()
    with transaction.atomic():
        delete_take(gone)
    languages.change(campaign.languages.get(code="bn"), None, code="bn-IN")
    run_jobs()
    made = campaign.releases.order_by("number")
    assert [access.downloadable_archives(it).get().title for it in made] == [
        "trial-bn-IN-1.1-wav-whole",
        "trial-2.1-wav-whole",
        "trial-hi-3.0-wav-whole",
    ]
    assert "dev and test splits are empty" in client.get("/console/trial/releases/3/").text
    access.set_public(made[2], boss, True)
    page = client.get("/releases/trial/3/").text
    assert page.index("Trial (Hindi)") < page.index("Send the request") < page.index("Statistics")


def test_a_corrected_language_changes_no_frozen_release_and_no_consent(campaign, out):
    speaker = make_speaker(campaign, language="hi")
    speaker.consents.all().delete()
    consent.agree(speaker, 1)
    make_take(speaker)
    release = export(campaign, out / "1", language="hi")
    speaker_languages.correct(speaker, "bn", make_staff(campaign, "coordinator"))
    archive = building.add_archive(release, "wav", "segments", stored=False)
    building.write_folder(archive, out / "2", lambda _: None)
    assert {clip["language"] for clip in metadata(out / "2")} == {"hi"}
    export(campaign, out / "3", language="bn", with_unfinished=True)
    sheet = (out / "3" / "README.md").read_text()
    assert "### Hindi: 1 recording" in sheet
    assert "আমি রাজি" not in sheet
    with pytest.raises(Refusal, match="agreed to its consent"):
        languages.remove(campaign.languages.get(code="hi"), None)
