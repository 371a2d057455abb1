import pytest

from collector.core.refusals import Refusal
from collector.recordings.merges import merge, unmerge
from tests.support.factories import App, make_campaign, make_team, measured
from tests.support.pay import move


@pytest.fixture
def three(campaign):
    speakers = [App(campaign).speaker for _ in range(3)]
    for speaker, voiced_s in zip(speakers, (100, 200, 40), strict=True):
        measured(speaker, voiced_s)
    return speakers


def credits(speakers):
    for speaker in speakers:
        speaker.refresh_from_db()
    return [speaker.credited_ms // 1000 for speaker in speakers]


def test_credit_adds_up_and_comes_apart_again(three):
    first, second, _ = three
    merge(first, second)
    assert credits(three) == [0, 300, 40]
    assert second.qualified_at

    for _again in range(2):
        unmerge(first)
        assert credits(three) == [100, 200, 40]
    assert second.qualified_at is None


def test_one_stimulus_earns_once_for_one_person(campaign, app):
    pair, stimulus = [app.speaker, App(campaign).speaker], app.offered()[0]
    measured(pair[0], 30, stimulus)
    measured(pair[1], 20, stimulus)
    merge(*pair)
    assert credits(pair) == [0, 30]
    unmerge(pair[0])
    assert credits(pair) == [30, 20]


@pytest.mark.parametrize("order", [[(0, 1), (1, 2)], [(1, 2), (0, 1)], [(0, 2), (1, 2), (2, 0)]])
def test_merges_never_chain_or_loop(three, order):
    for speaker, into in order:
        merge(three[speaker], three[into])
    assert credits(three) == [0, 0, 340]
    assert [speaker.merged_into for speaker in three] == [three[2], three[2], None]


def test_a_merged_speaker_is_not_merged_elsewhere_from_a_stale_page(three):
    merge(three[0], three[1])
    with pytest.raises(Refusal, match="Undo that first"):
        merge(three[0], three[2])


def test_undoing_the_second_of_two_merges_leaves_the_first(three):
    merge(three[0], three[1])
    merge(three[1], three[2])
    unmerge(three[1])
    assert credits(three) == [0, 300, 40]


def test_a_borrowed_team_goes_back_with_its_speaker(campaign, three):
    for speaker in three[:2]:
        move(speaker, make_team(campaign, f"Team {speaker.pk}"))
        merge(speaker, three[2])
    for speaker, then in zip(three[:2], (three[1].team, None), strict=True):
        unmerge(speaker)
        three[2].refresh_from_db()
        assert three[2].team == then


def test_the_survivor_takes_a_team_only_if_it_has_none(campaign, three):
    for speaker in three[:2]:
        speaker.team = make_team(campaign, f"Team {speaker.pk}")
        speaker.save(update_fields=["team"])
    merge(three[0], three[2])
    merge(three[1], three[2])
    assert three[2].team == three[0].team != three[1].team


def test_campaigns_stay_apart(app):
    with pytest.raises(Refusal, match="one campaign"):
        merge(app.speaker, App(make_campaign("other")).speaker)
