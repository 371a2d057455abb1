"""No sentence is both learnt from and tested on, in a release or in training."""

from collections import defaultdict
from importlib import import_module

import pytest
from django.apps import apps

from collector.checks.models import Draft
from collector.recordings.models import Origin
from collector.releases.models import Voice
from collector.training import speakers
from tests.support.releases import LICENCE, export, make_sentence, make_speaker, make_take, metadata


@pytest.fixture
def sentences(campaign):
    """Three, each read by a speaker of each split."""
    made = [make_sentence(campaign, f"This is sentence {number}.") for number in range(3)]
    for split in ("train", "dev", "test"):
        speaker = make_speaker(campaign)
        Voice.objects.create(campaign=campaign, speaker=speaker, split=split)
        make_take(speaker, text="free talk")
        for sentence in made:
            make_take(speaker, text="a draft", stimulus=sentence, is_read=True)
    return made


def splits_by_text(folder):
    found = defaultdict(list)
    for clip in metadata(folder):
        found[clip["text"], clip["text_state"], clip["style"]].append(clip["split"])
    return {key: sorted(splits) for key, splits in found.items()}


def test_a_sentence_stays_on_one_side_whoever_reads_it_later(campaign, sentences, tmp_path):
    export(campaign, tmp_path / "1")
    found = splits_by_text(tmp_path / "1")
    assert found.pop(("free talk", "machine draft", "spontaneous")) == ["dev", "test", "train"]
    assert found.keys() == {(each.text, "read", "read") for each in sentences}
    for_train, for_test = ["extra", "extra", "train"], ["dev", "extra", "test"]
    assert sorted(found.values()) == [for_test, for_train, for_train]
    datasheet = (tmp_path / "1" / "README.md").read_text()
    assert "read and spontaneous speech" in datasheet
    assert "| extra | 3 | 5 |" in datasheet

    trained = Voice.objects.get(split="train").speaker
    campaign.recordings.exclude(speaker=trained).update(status="rejected")
    export(campaign, tmp_path / "2")
    later = splits_by_text(tmp_path / "2")
    assert all(later[key] == ["extra" if it == for_test else "train"] for key, it in found.items())


def test_a_model_is_scored_on_no_sentence_that_it_learnt(campaign, sentences, out):
    def read(takes):
        return set(takes(campaign, "en").values_list("stimulus__text", flat=True))

    speakers.fix_splits(campaign, "en")
    newer = make_sentence(campaign, "This came while the job ran.")
    make_take(Voice.objects.get(split="train").speaker, stimulus=newer, is_read=True)
    learnt, scored = read(speakers.to_learn), read(speakers.to_score)
    assert (len(learnt), len(scored)) == (2, 1)
    assert learnt | scored == {each.text for each in sentences}
    export(campaign, out, with_unfinished=True)
    assert {key[0] for key, splits in splits_by_text(out).items() if "test" in splits} == {
        *scored,
        "free talk",
    }


def test_each_of_kaldis_folders_agrees_with_itself(campaign, sentences, out):
    export(campaign, out, "kaldi")
    for split in ("train", "dev", "test", "extra"):
        rows = {
            name: [line.split() for line in (out / "data" / split / name).read_text().splitlines()]
            for name in ("spk2utt", "utt2spk")
        }
        assert [[utt, spk] for spk, *utts in rows["spk2utt"] for utt in utts] == rows["utt2spk"]


def test_an_import_of_a_test_sentence_is_not_in_train(campaign, out):
    sentence = make_sentence(campaign, "The ferry crosses twice.")
    tested, imported = make_speaker(campaign), make_speaker(campaign, imported_as="1:cv")
    for speaker, split in (tested, "test"), (imported, "train"):
        Voice.objects.create(campaign=campaign, speaker=speaker, split=split)
    make_take(tested, stimulus=sentence, is_read=True)
    speakers.fix_splits(campaign, "en")
    source = campaign.sources.create(key="cv", name="CV", licence=LICENCE, is_owned=True)
    take = make_take(imported, text="the ferry crosses twice", source=source, consent=None)
    Draft.objects.filter(recording=take).update(kind="imported")
    Origin.objects.create(recording=take, has_text=True)
    import_module("collector.recordings.migrations.0013_fill_imported_sentences").fill(apps, None)
    assert not speakers.to_learn(campaign, "en").exists()
    export(campaign, out, with_unfinished=True)
    assert sorted(clip["split"] for clip in metadata(out)) == ["extra", "test"]
