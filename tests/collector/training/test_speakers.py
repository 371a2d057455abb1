"""Whose speech a model learns from, and which pieces of it."""

import pytest

from collector.corpus.texts import Text
from collector.releases.models import Voice
from collector.training import speakers
from collector.training.examples import pieces_of
from collector.transcripts import held_out
from tests.support.releases import export, licensed, make_speaker, make_take, make_video


def transcribed(campaign, split="", **fields):
    take = make_take(speaker := make_speaker(campaign), text="some words", **fields)
    take.draft.kind = "imported"
    take.draft.save()
    if split:
        Voice.objects.create(campaign=campaign, speaker=speaker, split=split)
    return take


def test_nobody_in_dev_test_or_gold_is_learnt_nor_anyone_linked_to_them(campaign):
    licensed(campaign)
    train, dev, test, gold, twin = (
        transcribed(campaign, split) for split in ("train", "dev", "test", "", "")
    )
    gold_set = campaign.gold_sets.create(name="g", seed=1, size=1, by=[], minimum=0, per_speaker=1)
    gold_set.clips.create(recording=make_take(gold.speaker))
    twin.speaker.merged_into = test.speaker
    twin.speaker.save()
    transcribed(campaign, "train", status="rejected")
    make_take(train.speaker, text="a machine's draft")

    speakers.fix_splits(campaign, "en")
    assert list(speakers.to_learn(campaign, "en")) == [train]
    assert set(speakers.to_score(campaign, "en")) == {dev, test, gold, twin}

    train.speaker.merged_into = dev.speaker  # One person on both sides is on neither.
    train.speaker.save()
    assert not speakers.to_learn(campaign, "en")
    assert set(speakers.to_score(campaign, "en")) == {test, gold, twin}


@pytest.mark.parametrize(("people", "held"), [(2, 0), (3, 1), (20, 4)])
def test_what_is_announced_is_what_is_fixed_and_a_release_keeps_it(
    campaign, people, held, tmp_path
):
    licensed(campaign)
    takes = [transcribed(campaign) for _ in range(people)]
    said = speakers.divide(campaign, "en")
    assert not Voice.objects.exists()
    assert (said.newly_in_train, len(said.held_out.people)) == (people - held, held)

    for _twice in range(2):
        speakers.fix_splits(campaign, "en")
        assert {take.speaker_id for take in speakers.to_learn(campaign, "en")} == said.learnt.people
    assert speakers.divide(campaign, "en").newly_in_train == 0
    assert speakers.to_score(campaign, "en").count() == held
    export(campaign, tmp_path / "release", with_unfinished=True)
    in_train = campaign.recordings.filter(held_out.trained_on(campaign))
    assert set(in_train) == {take for take in takes if take.speaker_id in said.learnt.people}


def test_it_learns_under_every_licence_but_not_without_one(campaign):
    transcribed(campaign)
    video = make_video(campaign, "abc", [[0, 2, "words", "0"]], licence="CC0")
    video.draft.kind = "imported"
    video.draft.save()
    assert speakers.divide(campaign, "en").learnt.recordings == 1
    licensed(campaign)
    speakers.fix_splits(campaign, "en")
    assert speakers.to_learn(campaign, "en").count() == 2


def test_a_piece_is_learnt_only_if_its_text_is_all_that_can_be_heard():
    pieces = [
        *([0, 2, "kept [noise]"], [2, 4, "[personal]"], [3.9, 6, "touches a personal span"]),
        *([6, 12, "two"], [7, 8, "talk"], [9, 10, "at once"], [12, 14, "so [Unclear]"]),
        *([14, 15, "[laugh] ..."], [15, 50, "too long"], [49.9, 52, "kept too"]),
    ]
    found = pieces_of(Text("verified", pieces=pieces, personal=[[2, 4]]), 60_000, 30)
    assert [piece.text for piece in found] == ["kept [noise]", "kept too"]
    assert pieces_of(Text("imported", "whole"), 5000, 30) == [(0, 5, "whole")]
    assert pieces_of(Text("captions", "whole"), 5000, 30) == []
