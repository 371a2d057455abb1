import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collector.checks.models import VoiceMatch
from collector.core.refusals import Conflict
from collector.recordings import merges
from collector.recordings.models import public_id
from collector.releases import building, recalls, splits
from collector.releases.models import Voice
from collector.transcripts import gold_sets, held_out
from collector.transcripts.models import GoldClip
from tests.support.releases import export, make_speaker, make_take, metadata


def test_splits_are_balanced_by_gender_and_language():
    sizes = {
        ("female", "hindi"): 100,
        ("male", "hindi"): 40,
        ("female", "odia"): 20,
        ("male", "odia"): 30,
    }
    strata = dict(enumerate(Counter(sizes).elements()))
    counts = Counter(
        (strata[person], split) for person, split in splits.assign_splits(strata, {}).items()
    )
    for stratum, size in sizes.items():
        for split, share in held_out.SHARES.items():
            assert abs(counts[stratum, split] - share * size) <= 1


def match(campaign, first, second, state="open"):
    VoiceMatch.objects.update_or_create(
        first=first, second=second, defaults={"campaign": campaign, "score": 0.9, "state": state}
    )


def test_a_person_found_on_both_sides_goes_to_train_and_the_datasheet_says_so(campaign, out):
    for _ in range(10):
        make_take(make_speaker(campaign))
    export(campaign, out / "1")
    train, dev, test = (Voice.objects.filter(split=split).first() for split in held_out.SHARES)
    match(campaign, train.speaker, test.speaker, "refused")
    match(campaign, train.speaker, dev.speaker, "dismissed")
    export(campaign, out / "2")
    placed = {row["speaker"]: row["split"] for row in metadata(out / "2")}
    assert (placed[test.pseudonym], placed[dev.pseudonym]) == ("train", "dev")
    assert f"| {test.pseudonym} | test |" in (out / "2/README.md").read_text()


def splits_by_take(campaign, folder):
    export(campaign, folder)
    return {int(row["recording"][1:]): row["split"] for row in metadata(folder)}


def gold(*takes):
    campaign = takes[0].campaign
    drawn = campaign.gold_sets.create(
        name=str(campaign.gold_sets.count()), size=len(takes), seed=1, by=[], minimum=0
    )
    for take in takes:
        drawn.clips.create(recording=take)
    return drawn


@pytest.fixture
def both_sides(campaign, out):
    """A gold take in test and another speaker's in train, after a first release."""
    golden, trained = (
        make_take(make_speaker(campaign), 0.05, checked_at=timezone.now()) for _ in range(2)
    )
    gold(golden)
    assert splits_by_take(campaign, out / "1") == {golden.pk: "test", trained.pk: "train"}
    return golden, trained


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_of_gold_and_train_moves_no_audio_and_can_be_undone(
    campaign, out, both_sides, order
):
    golden, trained = both_sides
    merged, survivor = [golden.speaker, trained.speaker][::order]
    merges.merge(merged, survivor)
    assert splits_by_take(campaign, out / "2") == {trained.pk: "train"}
    datasheet = (out / "2/README.md").read_text()
    assert "| held out for a gold set, by someone since linked to train | 1 |" in datasheet
    assert "No recording in dev or test was in train" in datasheet
    merges.unmerge(merged)
    assert splits_by_take(campaign, out / "3") == {golden.pk: "test", trained.pk: "train"}
    assert not gold_sets.tainted(campaign.gold_sets.get())


def test_a_merge_during_freezing_stops_it_and_spends_no_gold(
    campaign, out, both_sides, monkeypatch
):
    golden, trained = both_sides
    add_members = splits.add_members

    def merge_first(*arguments):
        merges.merge(trained.speaker, golden.speaker)
        add_members(*arguments)

    monkeypatch.setattr(splits, "add_members", merge_first)
    with pytest.raises(Conflict, match="Build it again"):
        export(campaign, out / "2")
    assert Voice.objects.get(speaker=golden.speaker).split == "test"


def test_audio_that_moved_under_another_pseudonym_is_reported_and_stays(campaign, out, both_sides):
    tested, trained = both_sides
    campaign.gold_sets.all().delete()
    merges.merge(tested.speaker, trained.speaker)
    assert set(splits_by_take(campaign, out / "2").values()) == {"train"}
    pseudonym = Voice.objects.get(speaker=trained.speaker).pseudonym
    assert f"| {pseudonym} | test | train |" in (out / "2/README.md").read_text()
    merges.unmerge(tested.speaker)
    assert set(splits_by_take(campaign, out / "3").values()) == {"train"}


def test_someone_whom_an_earlier_version_moved_to_test_goes_back(campaign, out, both_sides):
    golden, trained = both_sides
    moved = export(campaign, out / "2")
    moved.members.update(split="test")
    Voice.objects.filter(split="train").update(split="test", moved_from="train")
    again = building.add_archive(moved, "wav", "whole", stored=False)
    building.write_folder(again, out / "2 again", lambda _done: None)
    assert "that were in train in an earlier release: 1." in again.datasheet
    assert splits_by_take(campaign, out / "3") == {golden.pk: "test", trained.pk: "train"}


ANYONE = st.integers(0, 999)
EVENTS = st.tuples(
    st.sampled_from(["merge", "part", "match", "dismiss", "gold", "withdraw"]), ANYONE, ANYONE
)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.integers(0, 8), st.lists(EVENTS, min_size=2, max_size=8)),
        min_size=3,
        max_size=4,
    )
)
@pytest.mark.long
def test_no_split_leaks_as_a_corpus_grows_merges_and_loses_speakers(campaign, rounds):
    with transaction.atomic(), tempfile.TemporaryDirectory() as scratch:
        make_take(make_speaker(campaign), 0.05)  # Never withdraws, so that no release is empty.
        speakers, before, gone, trained = [], {}, set(), set()
        for number, (newcomers, events) in enumerate(rounds):
            for n in range(newcomers + 8 * (number == 0)):
                speakers.append(make_speaker(campaign, ["female", "male"][n % 2]))
                make_take(speakers[-1], 0.05)
            for kind, a, b in events:
                gone |= happen(campaign, kind, *(speakers[n % len(speakers)] for n in (a, b)))
            export(campaign, folder := Path(scratch, str(number)))
            now = {row["recording"]: row["split"] for row in metadata(folder)}
            trained |= {take for take, split in now.items() if split == "train"}
            assert {now[take] for take in trained & now.keys()} == {"train"}
            golden = set(map(public_id, GoldClip.objects.values_list("recording", flat=True)))
            assert not golden & trained
            assert set((folder / "withdrawn.txt").read_text().split()) == gone & before.keys()
            for takes in takes_by_person(campaign):
                splits_now = {now[take] for take in takes if take in now}
                assert len(splits_now) <= 1
                assert now.keys() >= set(takes) or (golden and not trained - now.keys() - gone)
            moved = {take for take in now if before.get(take, now[take]) != now[take]}
            linked = any(kind in ("merge", "match") for kind, _a, _b in events)
            assert linked or golden or not moved
            before |= now
        transaction.set_rollback(True)


def happen(campaign, kind, one, other):
    one.refresh_from_db()
    other.refresh_from_db()
    rows = campaign.speakers.filter(pk=one.pk)
    if kind == "merge" and one.person_id != other.person_id:
        campaign.speakers.filter(pk__in=one.same_person()).update(merged_into=other.person_id)
    elif kind == "part":
        rows.update(merged_into=None)
    elif kind == "match" and one != other:
        match(campaign, one, other)
    elif kind == "dismiss":
        campaign.voice_matches.update(state="dismissed")
    elif kind == "gold":
        if take := campaign.recordings.exclude(held_out.trained_on(campaign)).last():
            gold(take)
    elif kind == "withdraw":
        pks = list(one.recordings.values_list("pk", flat=True))
        recalls.remove_recordings(campaign, pks)
        recalls.forget_speaker(one)
        one.recordings.all().delete()
        return set(map(public_id, pks))
    return set()


def takes_by_person(campaign):
    group = {speaker.pk: speaker.person_id for speaker in campaign.speakers.all()}
    for first, second in campaign.voice_matches.filter(state="open").values_list("first", "second"):
        old, new = group[first], group[second]
        group = {pk: new if person == old else person for pk, person in group.items()}
    takes = defaultdict(list)
    for take in campaign.recordings.all():
        takes[group[take.speaker_id]].append(public_id(take.pk))
    return takes.values()
