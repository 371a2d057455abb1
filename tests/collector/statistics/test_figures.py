import statistics
from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis.strategies import integers, lists, sampled_from, tuples

from collector.statistics import takes, turns
from collector.statistics.counts import quantile
from tests.collector.statistics.corpora import counted, speaker, take
from tests.support.factories import make_staff, set_language
from tests.support.transcripts import document, segment


def test_merged_speakers_are_one_person_with_the_survivors_profile(campaign, monkeypatch):
    monkeypatch.setattr(takes, "BATCH", 2)
    first, other = speaker(campaign, age=20), speaker(campaign, age=30)
    for who in (first, other, speaker(campaign, "male", 60, "tamil", merged_into=first), first):
        take(who)
    found = counted(campaign)
    assert found["gender"] == {"Female": [4, 100, 2, 100]}
    assert found["by-native_language"] == {"Hindi": [2, 4, 0, 4, 1, 25]}


def test_age_bands_are_listed_from_the_youngest(campaign):
    for seconds, band in enumerate(["<18", "18-30", "60+", "", "8-12"], 1):
        imported = speaker(campaign, age_band=band)
        campaign.speakers.filter(pk=imported.pk).update(birth_year=None, birth_month=None)
        take(imported, seconds)
    take(speaker(campaign, age=24))
    bands = ["<18", "8-12", "18-30", "20-29", "60+", "Not given"]
    assert list(counted(campaign)["by-age_band"]) == bands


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
    set_language(campaign, "bn")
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
        "Recordings with text": 2,
        "Of those, verified": 0,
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
    *figures, spoken_h, overlapped_h = counted(campaign)["conversation"].values()
    assert figures == [2, 1.5, 1, 2, 50, 0, 2, 5, 4, 20]
    assert (spoken_h, overlapped_h) == (round(28 / 3600, 3), round(2 / 3600, 3))


@given(lists(tuples(integers(0, 2), integers(0, 9), integers(0, 5), sampled_from("abc"))))
def test_turns_measure_as_they_do_second_by_second(spans):
    rows = [(owner, start, start + length, label) for owner, start, length, label in spans]
    found = turns.measure(np.array(rows, turns.TURN), 3)
    for owner in range(3):
        own = sorted(row[1:] for row in rows if row[0] == owner)
        at_once = [len({label for a, b, label in own if a <= at < b}) for at in range(15)]
        assert {name: column[owner] for name, column in found.items()} == {
            "voices": len({label for *_, label in own}),
            "changes": sum(before[2] != after[2] for before, after in pairwise(own)),
            "spoken_s": sum(voices > 0 for voices in at_once),
            "overlapped_s": sum(voices > 1 for voices in at_once),
        }


def test_a_verified_transcript_of_the_whole_replaces_the_draft_and_its_turns(campaign):
    who, writer = speaker(campaign), make_staff(campaign, "reviewer")
    batch = campaign.transcript_batches.create(name="First")
    said = document(
        segment(0, 0, 40_000, "two dogs [noise] run"),
        segment(1, 4000, 50_000, "call Asha", 1, personal=True),
    )

    def transcribed(text="a draft", is_read=False, **fields):
        made = take(who, 60, text, is_read=is_read)
        made.turns.create(start_s=0, end_s=36, label="a")
        campaign.transcripts.create(
            recording=made, batch=batch, transcriber=writer, document=said, **fields
        )
        found = counted(campaign)
        made.delete()
        return list(found["words"].values())[:3], found["conversation"]["Overlapped speech (hours)"]

    assert transcribed(state="verified", personal=[[4, 50]]) == ([1, 1, 3], 0.01)
    assert transcribed(None, state="verified") == ([1, 1, 3], 0.01)
    assert transcribed(state="submitted") == ([1, 0, 2], 0)
    assert transcribed(state="verified", spans=[[0, 50_000]]) == ([1, 0, 2], 0)
    assert transcribed(state="submitted", personal=[[4, 50]]) == ([], 0)
    assert transcribed(state="verified", is_read=True) == ([], 0.01)


def test_a_recording_that_is_deleted_during_a_count_is_left_out(campaign, monkeypatch):
    monkeypatch.setattr(takes, "BATCH", 1)
    _, gone, _ = (take(speaker(campaign), seconds, "a word") for seconds in (1, 2, 3))
    found = takes.read(campaign.recordings.all(), campaign.recordings.filter(pk=gone.pk).delete)
    assert (list(found["ms"]), list(found.parts["segment_s"].take)) == ([1000, 3000], [0, 1])


@given(lists(integers(0, 9), min_size=1))
def test_the_median_of_counted_values(values):
    assert quantile(Counter(values)) == statistics.median(values)
