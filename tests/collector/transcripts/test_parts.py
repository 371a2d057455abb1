"""Transcribing only a gold set's clips of a long recording, and the rest of it later."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.checks.models import Draft
from collector.core.refusals import Refusal
from collector.transcripts import batches, parts, progress
from tests.support.releases import licensed, make_speaker, make_take
from tests.support.signed_in import signed_in
from tests.support.transcripts import Tab, document, segment

CLIPS = [[2000, 4000], [6000, 8000]]
DONE = document(segment(0, 2000, 4000, "Two"), segment(1, 6000, 8000, "Six"))


@pytest.fixture
def long(campaign):
    names = ["zero", "two", "four", "six", "eight"]
    pieces = [[2 * n, 2 * n + 2, name] for n, name in enumerate(names)]
    return make_take(make_speaker(licensed(campaign)), 10, pieces=pieces)


def hand_out_clips(take, user, clips=CLIPS):
    sets = take.campaign.gold_sets
    gold = sets.create(name=f"gold{sets.count()}", seed=1, size=2, by=[], minimum=0, clip_s=2)
    for start, end in clips:
        gold.clips.create(recording=take, start_ms=start, end_ms=end)
    batches.hand_out(take.campaign, None, [user], 1, "recordings", gold=gold)
    return Tab(user, take)


def rows(tab):
    return [(each["text"], each["reviewed"]) for each in tab.opened["document"]["segments"]]


def test_only_the_clips_are_offered_accepted_and_counted(campaign, long, writer, checker):
    tab = hand_out_clips(long, writer)
    assert (tab.opened["spans"], rows(tab)) == (CLIPS, [("two", False), ("six", False)])
    assert tab.send(document(segment(0, 2000, 8000, "Two to six"))) == "invalid_document"
    assert tab.send(document(DONE["segments"][0]), "submit") == "no_words"
    assert tab.send(DONE, "submit", active_ms=8000) == "submitted"
    assert Tab(checker, long).send(DONE, "approve") == "verified"
    assert progress.verified_ms(campaign) == 4000
    assert progress.by_model(campaign)[0].pace.minutes_an_hour == 30


def test_more_clips_and_then_the_whole_keep_what_was_verified(boss, long, writer, checker):
    def finish(tab):
        done = tab.opened["document"]
        done["segments"] = [each | {"reviewed": True} for each in done["segments"]]
        tab.send(done, "submit")
        assert Tab(checker, long).send(done, "approve") == "verified"

    hand_out_clips(long, writer).send(DONE, "submit")
    with pytest.raises(Refusal, match="being worked on"):
        hand_out_clips(long, writer, [[0, 2000]])
    Tab(checker, long).send(DONE, "approve")
    with pytest.raises(Refusal, match="left to hand out"):
        hand_out_clips(long, writer, CLIPS[:1])
    tab = hand_out_clips(long, writer, [[0, 2000]])
    assert rows(tab) == [("zero", False), ("Two", True), ("Six", True)]
    finish(tab)
    asked = {"people": writer.pk, "amount": 1, "unit": "recordings", "the_rest": "on"}
    signed_in(boss.user).post("/console/trial/transcripts/hand-out/", asked)
    tab = Tab(writer, long)
    assert tab.opened["spans"] is None
    assert [text for text, reviewed in rows(tab) if not reviewed] == ["four", "eight"]
    finish(tab)
    assert progress.verified_ms(boss.campaign) == 10_000


def test_a_mark_in_a_clip_leaves_the_rest_of_the_draft(long, writer):
    marked = document(segment(0, 0, 1000, "zero", personal=True))
    hand_out_clips(long, writer, [[0, 1000]]).send(marked, "submit")
    assert Draft.objects.get().text.split()[2:] == ["four", "six", "eight"]
    assert "zero" not in Draft.objects.get().text


SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6)).map(lambda p: [p[0], sum(p)]))


@given(SPANS, SPANS)
def test_joining_and_subtracting_agree_with_sets(first, second):
    def points(spans):
        return [at for start, end in spans for at in range(start, end)]

    left = parts.without(parts.joined(first), parts.joined(second))
    assert points(left) == sorted(set(points(first)) - set(points(second)))
