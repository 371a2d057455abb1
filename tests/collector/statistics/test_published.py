from collector.statistics.markdown import statistics_markdown
from tests.collector.statistics.corpora import speaker, take


def published(campaign, **only):
    return statistics_markdown(campaign, campaign.recordings.filter(**only))


def test_rare_answers_and_their_ages_are_hidden(campaign):
    for _ in range(5):
        take(speaker(campaign, name="Common Name"))
    rare = speaker(campaign, "male", 67, "bodo", name="Rare Name")
    for _ in range(5):
        take(speaker(campaign, "male", 67, "bodo", merged_into=rare), text="private words")
    text = published(campaign)
    assert "| Hindi | 5 | 5 | 0 | 5 | 1 | 20 |" in text
    assert "| (too few to show) | 1 | 5 | 0 | 5 | 1 | – |" in text
    assert not [each for each in ("Bodo", "Male", "Name", " 67 ", "private") if each in text]


def test_pooled_answers_are_told_from_real_ones(campaign):
    for gender, language, speakers in [
        ("male", "hindi", 6),
        ("female", "bodo", 4),
        ("other", "(too few to show)", 5),
    ]:
        for _ in range(speakers):
            take(speaker(campaign, gender, native=language))
    text = published(campaign)
    assert "| Other | 5 | 5 | 0 |" in text
    assert "| “(too few to show)” | 5 | 5 | 0 |" in text
    assert text.count("| (too few to show) | 4 | 4 | 0 |") == 2


def test_only_speakers_in_the_release_make_an_answer_common(campaign):
    made = [take(speaker(campaign)).pk for _ in range(5)]
    assert "Hindi" in published(campaign)
    assert "Hindi" not in published(campaign, pk__in=made[:4])


def test_answers_stay_text(campaign):
    for _ in range(5):
        take(speaker(campaign, native="a|b\n# <i>[c](http://d)"))
    assert r"| a\|b \# \<i\>\[c\](http\://d) | 5 |" in published(campaign)


def test_no_recordings(campaign):
    assert "| Recordings | 0 |" in published(campaign)
