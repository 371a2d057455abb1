import random

import pytest
from django.test import Client

from collector.core.refusals import Refusal
from collector.corpus import selection
from collector.transcripts import gold_sets
from collector.transcripts.models import GoldSet
from tests.support.factories import make_staff
from tests.support.releases import export, licensed, make_speaker, make_take


def plan(campaign, size, **fields):
    usual = {"name": "gold", "seed": 1, "by": [], "minimum": 0}
    return GoldSet(campaign=campaign, size=size, **usual | fields)


def splits_in(release):
    return dict(
        release.items.filter(voice__members__release=release).values_list(
            "recording", "voice__members__split"
        )
    )


def match(first, second):
    return first.campaign.voice_matches.create(first=first, second=second, score=0.9)


def imported(campaign, count):
    source = campaign.sources.create(name="Radio", licence="CC BY 4.0")
    return [make_take(None, campaign=campaign, source=source) for _ in range(count)]


def test_quotas_are_proportional_above_the_minimum():
    sizes = {"big": 6000, "half": 3000, "small": 50, "tiny": 2}
    assert gold_sets.stratum_quotas(sizes, 102, 10) == {
        "big": 60,
        "half": 30,
        "small": 10,
        "tiny": 2,
    }
    with pytest.raises(Refusal, match="makes 32 clips"):
        gold_sets.stratum_quotas(sizes, 31, 10)
    with pytest.raises(Refusal, match="Only 9,052"):
        gold_sets.stratum_quotas(sizes, 10_000, 10)


def test_any_sample_has_the_size_asked_and_no_repeat():
    chance = random.Random(1)
    for seed in range(100):
        sizes = {str(n): chance.randint(1, 40) for n in range(chance.randint(1, 8))}
        wanted = chance.randint(len(sizes), sum(sizes.values()))
        quotas = gold_sets.stratum_quotas(sizes, wanted, 1)
        assert sum(quotas.values()) == wanted
        assert all(1 <= quotas[group] <= size for group, size in sizes.items())
        clips = {name: [(name, n) for n in range(size)] for name, size in sizes.items()}
        assert (
            len(set(gold_sets.pick(clips.values(), wanted, chance.randint(1, 5), seed))) == wanted
        )


def test_the_preview_is_what_is_drawn_and_only_the_seed_changes_it(campaign):
    for number in range(30):
        speaker = make_speaker(campaign, "male" if number < 3 else "female")
        for _ in range(4):
            speaker.recordings.create(
                campaign=campaign, size=1, status="accepted", duration_ms=60_000
            )
    asked = {"name": "gold", "size": 12, "by": ["gender"], "minimum": 4, "seed": 7}
    client, url = Client(), f"/console/{campaign.slug}/transcripts/gold/"
    client.force_login(make_staff(campaign, "coordinator"))
    preview = client.post(url, asked).context
    assert preview["sample"].strata == [("Female", 108, 8), ("Male", 12, 4)]
    assert (preview["cost"].speakers, preview["cost"].ms) == (3, 12 * 60_000)
    assert (preview["percent"], preview["drains"]) == (10, False)
    assert not campaign.gold_sets.exists()
    client.post(url, asked | {"draw": ""})
    drawn = gold_sets.recordings_of(campaign.gold_sets.get())
    assert sorted(each.pk for each in drawn) == preview["sample"].pks
    assert gold_sets.sample(plan(campaign, **asked | {"seed": 8})).pks != preview["sample"].pks
    assert "already a gold set" in client.post(url, asked | {"draw": ""}).text


def test_nobody_who_was_in_train_is_drawn_by_any_route(campaign, tmp_path):
    trained = make_take(make_speaker(licensed(campaign))).speaker
    source = imported(campaign, 1)[0].source
    assert set(splits_in(export(campaign, tmp_path / "1")).values()) == {"train"}
    merged, matched, cleared = (
        make_speaker(campaign, merged_into=to) for to in (trained, None, None)
    )
    match(merged, matched)
    campaign.voice_matches.create(first=trained, second=cleared, score=0.9, state="dismissed")
    for speaker in (trained, merged, matched):
        make_take(speaker)
    make_take(None, campaign=campaign, source=source)
    free = [make_take(cleared), *imported(campaign, 1)]
    assert gold_sets.sample(plan(campaign, 2)).pks == [each.pk for each in free]
    with pytest.raises(Refusal, match="Only 2 "):
        gold_sets.sample(plan(campaign, 3))


def test_gold_speakers_and_sources_stay_out_of_train_with_all_their_audio(campaign, tmp_path):
    spoken, [clip] = make_take(make_speaker(licensed(campaign))), imported(campaign, 1)
    gold_sets.draw(plan(campaign, 2), None)
    later = [make_take(spoken.speaker), make_take(None, campaign=campaign, source=clip.source)]
    other = make_take(make_speaker(campaign))
    expected = {each.pk: "test" for each in (spoken, clip, *later)} | {other.pk: "train"}
    assert splits_in(export(campaign, tmp_path / "all")) == expected
    assert splits_in(export(campaign, tmp_path / "gold", gold="gold")).keys() == {
        spoken.pk,
        clip.pk,
    }
    with pytest.raises(Refusal, match="Use gold"):
        selection.check(campaign, selection.Choice(gold="silver"))


@pytest.mark.parametrize("link", ["match", "merge"])
def test_a_later_link_to_train_leaves_the_gold_speaker_out_and_is_shown(campaign, tmp_path, link):
    linked, clean = (make_take(make_speaker(licensed(campaign))) for _ in range(2))
    gold = gold_sets.draw(plan(campaign, 2), None)
    trained = make_take(make_speaker(campaign))
    assert splits_in(export(campaign, tmp_path / "1"))[trained.pk] == "train"
    if link == "match":
        match(linked.speaker, trained.speaker)
    else:
        campaign.speakers.filter(pk=linked.speaker_id).update(merged_into=trained.speaker)
    assert splits_in(export(campaign, tmp_path / "2")) == {clean.pk: "test", trained.pk: "train"}
    assert "since linked to train | 1 |" in (tmp_path / "2" / "README.md").read_text()
    assert list(gold_sets.tainted(gold)) == [linked]
    alone = export(campaign, tmp_path / "3", gold="gold")
    assert splits_in(alone) == {clean.pk: "test"}
    alone.refresh_from_db()
    assert ["by someone since linked to a speaker in train", 1] in alone.left_out
