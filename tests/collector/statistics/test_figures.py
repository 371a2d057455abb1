import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis.strategies import integers, lists

from collector.statistics import counts
from collector.statistics.counts import overlap, quantile
from tests.collector.statistics.corpora import counted, speaker, take


def test_merged_speakers_are_one_person_with_the_survivors_profile(campaign, monkeypatch):
    monkeypatch.setattr(counts, "BATCH", 2)
    first, other = speaker(campaign, age=20), speaker(campaign, age=30)
    for who in (first, other, speaker(campaign, "male", 60, "tamil", merged_into=first), first):
        take(who)
    found = counted(campaign)
    assert found["gender"] == {"Female": [4, 100, 2, 100]}
    assert found["by-native_language"] == {"Hindi": [2, 4, 0, 4, 1, 25]}


def test_imported_audio_counts_with_no_speaker(campaign):
    campaign.recordings.create(size=1, duration_ms=30_000, voiced_ms=0)
    found = counted(campaign)
    assert found["by-gender"] == {"Not given": [0, 1, 0, 0.5, 0.5, None]}
    assert found["silence"]["95–100"] == 1


def test_histograms_before_and_after_cutting(campaign):
    who = speaker(campaign)
    take(who, 10, voiced_ms=2500)
    long = take(who, 130)
    for start, end in (0, 55), (55, 110), (110, 130):
        long.segments.create(start_s=start, end_s=end)
    found = counted(campaign)
    filled = {label: row for label, row in found["durations"].items() if any(row)}
    assert filled == {"10–20": [1, 1], "20–30": [0, 1], "50–60": [0, 2], "120+": [1, 0]}
    assert [label for label, count in found["silence"].items() if count] == ["20–25", "75–80"]


def test_pictures_by_category(campaign):
    stimuli = [entry.stimulus for entry in campaign.pool.all()[:3]]
    for stimulus, category in zip(stimuli, ["Sport", "Sport", ""], strict=True):
        stimulus.kind, stimulus.category = "picture", category
        stimulus.save()
    for _ in range(2):
        take(speaker(campaign), stimulus=stimuli[0])
    found = counted(campaign)
    assert found["categories"] == {"Sport": [2, 1, 50, 2], "No category": [1, 0, 0, 0]}
    assert [found["coverage"][label] for label in ("0", "1", "2–4")] == [2, 0, 1]


def test_words_in_two_scripts(campaign):
    pieces = [[0, 9, "আমি ভাত খাই।"], [9, 30, "আমি Bus bus"]]
    take(
        speaker(campaign, native="bengali"),
        30,
        "আমি ভাত খাই। আমি Bus bus",
        draft={"pieces": pieces},
    )
    take(speaker(campaign), 30, "আমি ভাত")
    take(speaker(campaign), 600)
    found = counted(campaign)
    assert found["words"] == {
        "Recordings with a draft": 2,
        "Words": 8,
        "Words a minute": 8,
        "Vocabulary": 4,
        "Out of vocabulary (%)": 37.5,
        "Code-switched (%)": 33.333,
    }
    assert found["speech-by-native_language"]["Bengali"][:4] == [12, 4, 50, 50]
    assert found["speech-by-native_language"]["Hindi"][:4] == [4, 2, 0, 0]


def test_topic_counts_only_judged_drafts(campaign):
    who, pairs = speaker(campaign), [(0, 0), (0.2, 0.1), (0.5, 0.2), (0.4, 0.6)]
    made = [
        take(who, text="a", draft={"caption_overlap": x, "frequent_overlap": y}) for x, y in pairs
    ]
    for each in made[:2]:
        each.flags.create(name="off_topic", holds=False)
    take(who, text="not judged")
    expected = round(statistics.correlation(*zip(*pairs, strict=True)), 2)
    assert list(counted(campaign)["topic"].values()) == [4, 50, 75, 4, expected]


def test_turns(campaign):
    talk, solo = take(speaker(campaign), 30), take(speaker(campaign), 30)
    for start, end, label in (0, 10, "a"), (8, 19, "b"), (19, 20, "a"):
        talk.turns.create(start_s=start, end_s=end, label=label)
    for start in 0, 10:
        solo.turns.create(start_s=start, end_s=start + 4, label="a")
    assert list(counted(campaign)["conversation"].values()) == [2, 1.5, 1, 2, 50, 0, 2, 5, 4, 20]


def test_nobody_overlaps_themselves():
    assert overlap([(0, 6, "a"), (4, 8, "a"), (7, 10, "b")]) == pytest.approx(0.1)


@given(lists(integers(0, 9), min_size=1))
def test_the_median_of_counted_values(values):
    assert quantile(Counter(values)) == statistics.median(values)
