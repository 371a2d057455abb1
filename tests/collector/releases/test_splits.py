import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from collector.checks.models import VoiceMatch
from collector.recordings.models import public_id
from collector.releases import recalls, splits
from collector.releases.models import Voice
from collector.transcripts import held_out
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


ANYONE = st.integers(0, 999)
EVENTS = st.tuples(st.sampled_from(["merge", "part", "match", "withdraw"]), ANYONE, ANYONE)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.integers(0, 8), st.lists(EVENTS, min_size=2, max_size=8)),
        min_size=3,
        max_size=4,
    )
)
def test_no_split_leaks_as_a_corpus_grows_merges_and_loses_speakers(campaign, rounds):
    with transaction.atomic(), tempfile.TemporaryDirectory() as scratch:
        make_take(make_speaker(campaign), 0.05)  # Never withdraws, so that no release is empty.
        speakers, before, gone = [], {}, set()
        for number, (newcomers, events) in enumerate(rounds):
            for n in range(newcomers + 8 * (number == 0)):
                speakers.append(make_speaker(campaign, ["female", "male"][n % 2]))
                make_take(speakers[-1], 0.05)
            for kind, a, b in events:
                gone |= happen(campaign, kind, *(speakers[n % len(speakers)] for n in (a, b)))
            export(campaign, folder := Path(scratch, str(number)))
            now = {row["recording"]: row["split"] for row in metadata(folder)}
            assert now.keys() == {public_id(take.pk) for take in campaign.recordings.all()}
            assert set((folder / "withdrawn.txt").read_text().split()) == gone & before.keys()
            for takes in takes_by_person(campaign):
                [split] = {now[take] for take in takes}
                earlier = {before[take] for take in takes if take in before}
                assert earlier <= {split} or split == "train"
            moved = {take for take in now if before.get(take, now[take]) != now[take]}
            linked = any(kind in ("merge", "match") for kind, _a, _b in events)
            assert linked or not moved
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
    elif kind == "withdraw":
        pks = list(one.recordings.values_list("pk", flat=True))
        recalls.remove_recordings(campaign, pks)
        recalls.forget_speaker(one)
        one.recordings.all().delete()
        return set(map(public_id, pks))
    return set()


def takes_by_person(campaign):
    group = {speaker.pk: speaker.person_id for speaker in campaign.speakers.all()}
    for first, second in campaign.voice_matches.values_list("first", "second"):
        old, new = group[first], group[second]
        group = {pk: new if person == old else person for pk, person in group.items()}
    takes = defaultdict(list)
    for take in campaign.recordings.all():
        takes[group[take.speaker_id]].append(public_id(take.pk))
    return takes.values()
