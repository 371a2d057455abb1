"""Matching, on made-up embeddings that lie as GE2E's do: strangers near 0.65, one voice 0.98."""

import json

import numpy as np
import pytest

from qc.speech.similarity import GE2E, unit
from qc.speech.voice_matching import groups, same_voice, voice_changed, voice_ids, voice_print


def strangers(count, traits=40):
    own = unit(np.random.default_rng(1).normal(size=(count, traits))) * 0.75
    return unit(np.hstack([np.ones((count, 1)), own, np.zeros((count, 255 - traits))]))


def takes_by(voice, count):
    return unit(voice + 0.14 * unit(np.random.default_rng(count).normal(size=(count, 256))))


@pytest.mark.parametrize(
    ("accounts", "everyone"), [(2, 2), (3, 4), (45, 45), (45, 100), (45, 3000)]
)
def test_one_voice_on_many_accounts_is_one_group(accounts, everyone):
    cheat, *honest = strangers(everyone - accounts + 1)
    (group,) = same_voice([*takes_by(cheat, accounts), *honest], GE2E, [300] * everyone)
    assert json.loads(json.dumps(group.members)) == list(range(accounts))
    assert len(json.loads(json.dumps(group.pairs))) == accounts * (accounts - 1) // 2


def test_the_closer_group_comes_first():
    loose, exact, *honest = strangers(30)
    found = same_voice([*takes_by(loose, 2), exact, exact, *honest], GE2E)
    assert [group.members for group in found] == [[2, 3], [0, 1]]


def test_a_crowded_campaign_flags_few_where_a_fixed_threshold_would_flag_most():
    prints = strangers(4_000, traits=14)
    assert np.mean(np.sort(prints[:200] @ prints.T)[:, -2] > 0.91) > 0.5
    assert sum(len(group.members) for group in same_voice(prints, GE2E)) < 0.02 * len(prints)


@pytest.mark.parametrize("everyone", [2, 30, 1_600])
@pytest.mark.parametrize(("cosine", "one_voice"), [(0.94, False), (0.975, True)])
def test_lookalikes_in_one_room_stay_apart_in_a_campaign_of_any_size(everyone, cosine, one_voice):
    prints = strangers(everyone)
    prints[1] = cosine * prints[0] + np.sqrt(1 - cosine**2) * np.eye(256)[-1]
    seconds = [300] * everyone
    found = [group.members for group in same_voice(prints, GE2E, seconds)]
    assert found == ([[0, 1]] if one_voice else [])
    assert len(set(voice_ids(prints, GE2E, seconds))) == everyone - one_voice


def test_lookalikes_form_no_chain():
    found = groups([(row, row + 1, 0.9) for row in range(50)])
    assert max(len(group.members) for group in found) <= 3


def test_nothing_to_compare_finds_nothing():
    assert same_voice([], GE2E, []) == same_voice(strangers(1), GE2E) == []
    assert voice_changed([], [], GE2E) == voice_ids([], GE2E) == []
    assert voice_changed([strangers(1)[0], None], [9, 0], GE2E) == [None, None]
    assert voice_print([], []) is None
    assert voice_print([strangers(1)[0], None], [1, 30]) is None


@pytest.mark.parametrize(("own", "borrowed"), [(2, 1), (8, 3), (11, 10)])
def test_takes_in_another_voice_are_noted_and_stay_out_of_the_print(own, borrowed):
    speaker, friend = strangers(2)
    embeddings = [None, *takes_by(speaker, own), *takes_by(friend, borrowed)]
    seconds = [15] * len(embeddings)
    found = voice_changed(embeddings, seconds, GE2E)
    assert [bool(each) for each in found] == [False] * (1 + own) + [True] * borrowed
    assert json.loads(json.dumps(found[-1].evidence))["compared_takes"] == own
    assert voice_print(embeddings, seconds) @ speaker > 0.98


def test_files_of_one_voice_share_an_id():
    (a, b), (c, d, e) = takes_by(strangers(2)[0], 2), takes_by(strangers(2)[1], 3)
    assert voice_ids([c, a, None, d, b, e], GE2E) == [0, 1, None, 0, 1, 0]
