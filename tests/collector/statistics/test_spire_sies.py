"""Rows that match Tables I to III of SPIRE-SIES give the figures printed there."""

from itertools import cycle

import pytest

from collector.checks.models import Estimate
from collector.recordings.models import Recording
from stimuli.models import Pool, Stimulus
from tests.collector.statistics.corpora import counted, speaker

# Recordings, pictures, minutes, mean minutes and mean age.
TABLE_II = {
    "Telugu": [5883, 748, 3163.805, 0.5378, 20],
    "Hindi": [6687, 626, 1797.538, 0.2688, 21],
    "Marathi": [7011, 666, 1600.111, 0.2282, 21],
    "Tamil": [3604, 619, 836.223, 0.2320, 21],
    "Malayalam": [3070, 650, 792.337, 0.2581, 22],
    "Kannada": [3641, 642, 608.779, 0.1672, 21],
    "Bengali": [3522, 694, 605.115, 0.1718, 22],
    "Odia": [803, 520, 193.021, 0.2404, 22],
    "Konkani": [1122, 574, 133.754, 0.1192, 23],
    "Gujarati": [146, 135, 49.715, 0.3405, 20],
    "Punjabi": [221, 187, 40.509, 0.1833, 21],
    "Maithili": [195, 164, 36.732, 0.1884, 24],
    "Other": [1600, 667, 392.211, 0.2451, 22],
}
# Said and heard. The last are the 37,505 recordings less the table's 37,357.
TABLE_III = {
    ("male", "male"): 19385,
    ("male", "female"): 954,
    ("female", "male"): 524,
    ("female", "female"): 16494,
    ("other", ""): 148,
}
# The text says 1,607 speakers, but no split of 1,607 gives Table I. This split of 1,604 does.
SPEAKERS = {"female": 780, "male": 816, "other": 8}


def rows_of_the_paper(campaign):
    pool = Pool.objects.create(name="pictures")
    pictures = Stimulus.objects.bulk_create(
        Stimulus(pool=pool, kind="picture", name=n) for n in range(1000)
    )
    for picture in pictures:
        campaign.pool.create(stimulus=picture)
    genders = iter([pair for pair, count in TABLE_III.items() for _ in range(count)])
    wanted = []
    for language, (recordings, described, minutes, _, age) in TABLE_II.items():
        each_ms, spare_ms = divmod(round(minutes * 60_000), recordings)
        for n in range(recordings):
            said, heard = next(genders)
            ms, picture = each_ms + (n < spare_ms), pictures[n % described]
            wanted.append(((said, age, language.lower()), heard, ms, picture))
    profiles = {}
    for gender, count in SPEAKERS.items():
        theirs = [profile for profile, *_ in wanted if profile[0] == gender]
        for n in range(count):
            profile = theirs[n * len(theirs) // count]
            profiles.setdefault(profile, []).append(speaker(campaign, *profile).pk)
    turns = {profile: cycle(speakers) for profile, speakers in profiles.items()}
    common = {"campaign_id": campaign.pk, "size": 1, "status": "accepted"}
    made = Recording.objects.bulk_create(
        Recording(speaker_id=next(turns[profile]), stimulus_id=picture.pk, duration_ms=ms, **common)
        for profile, _, ms, picture in wanted
    )
    Estimate.objects.bulk_create(
        Estimate(recording_id=each.pk, gender=row[1])
        for each, row in zip(made, wanted, strict=True)
    )


@pytest.mark.long
def test_the_papers_rows_give_the_papers_figures(campaign):
    rows_of_the_paper(campaign)
    found = counted(campaign)

    assert (found["totals"]["Recordings"], found["totals"]["Hours"]) == (37_505, 170.83)
    assert {label: (row[1], row[3]) for label, row in found["gender"].items()} == {
        "Female": (45.375, 48.628),
        "Male": (54.230, 50.873),
        "Other": (0.395, 0.499),
    }
    assert {label: row[1:] for label, row in found["by-native_language"].items()} == TABLE_II
    assert found["gender-matrix"] == {"Female": [16494, 524, 95.712], "Male": [954, 19385, 96.328]}
    assert found["gender-scores"] == {
        "Recordings compared": 37_357,
        "Disagreements": 1478,
        "Disagreements (%)": 3.96,
        "Weighted F1 (%)": 96.047,
    }
