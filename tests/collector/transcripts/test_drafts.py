"""The rows that the editor offers, and the words that it marks as doubtful."""

import json

import pytest

from collector.checks.models import Draft
from collector.transcripts import documents, drafts
from collector.transcripts.models import Skip
from tests.support.needs import shared
from tests.support.releases import make_speaker, make_take
from tests.support.transcripts import Tab, assign, change, document, segment

WORDS = [
    [0.1, 0.4, "എന്റെ", 0.9],
    [0.5, 0.9, "പേര്", 0.59],
    [1.1, 1.5, "മീന", 0.3],
    [2.0, 2.4, "नमस्ते", 0.6],
    [2.5, 2.9, "क्षत्रिय", 0.1],
]


def rows(baseline):
    found = baseline["document"]["segments"]
    return [(each["start"], each["end"], each["speaker"], each["text"]) for each in found]


def redraft(take, words):
    text = " ".join(word[2] for word in words)
    fields = {"text": text, "pieces": [[0, 3, text]], "words": words}
    Draft.objects.update_or_create(recording=take, defaults=fields)


def test_timed_words_go_to_their_turns_with_their_doubts(take):
    redraft(take, WORDS)
    baseline = drafts.baseline_of(take)
    assert rows(baseline) == [(0, 1600, 0, "എന്റെ പേര് മീന"), (1600, 3000, 1, "नमस्ते क्षत्रिय")]
    assert baseline["doubtful"] == {"0": [1, 2], "1": [1]}


@pytest.mark.parametrize(("text", "doubtful"), [("A dog.", {"0": [1]}), ("a dog runs", {})])
def test_the_text_wins_where_the_words_differ_from_it(take, text, doubtful):
    words = [[0, 0.5, "a", 1], [0.5, 1, "dog", 0]]
    Draft.objects.update(text=text, pieces=[[0, 1, text]], words=words)
    baseline = drafts.baseline_of(take)
    assert (rows(baseline), baseline["doubtful"]) == ([(0, 1000, 0, text)], doubtful)


def test_one_long_piece_of_a_real_conversation_is_split_into_its_turns(campaign):
    folder = shared("meetings")
    lines = [line.split(maxsplit=5) for line in (folder / "sample.stm").read_text().splitlines()]
    text = " ".join(line[5] for line in lines)
    take = make_take(make_speaker(campaign), 30, pieces=[[6.6, 30, text]])
    for line in map(str.split, (folder / "turns.rttm").read_text().splitlines()):
        if line[1] == "sample":
            start, length = float(line[3]), float(line[4])
            take.turns.create(start_s=start, end_s=round(start + length, 3), label=line[7])
    baseline = drafts.baseline_of(take)
    assert len(baseline["turns"]) == 10
    assert [[a / 1000, b / 1000, who] for a, b, who, _ in rows(baseline)] == baseline["turns"]
    assert documents.text_of(baseline["document"]) == text


def test_a_draft_that_was_thrown_away_is_as_none(take):
    Draft.objects.update(text="", pieces=[])
    thrown_away = drafts.baseline_of(take)
    assert rows(thrown_away) == [(0, 1600, 0, ""), (1600, 3000, 1, "")]
    Draft.objects.all().delete()
    assert thrown_away == drafts.baseline_of(take)


def test_a_personal_word_leaves_the_timed_words_and_every_other_copy(take, writer, checker):
    redraft(take, WORDS)
    transcript = assign(take, writer)
    plain = transcript.document
    marked = document(
        segment(0, 0, 1000, "എന്റെ പേര്"),
        segment(2, 1000, 1600, "മീന", personal=True),
        segment(1, 1600, 3000, "नमस्ते क्षत्रिय", 1),
    )
    masked = [*WORDS[:2], [1.1, 1.5, "[personal]", 1.0], *WORDS[3:]]
    change(transcript, writer, "edit", marked)
    assert Draft.objects.get().words == masked
    change(transcript, writer, "edit", plain)
    assert Draft.objects.get().words == WORDS
    change(transcript, writer, "submit", marked)
    change(transcript, checker, "skip", reason="known")
    redraft(take, WORDS)
    assert Draft.objects.get().words == masked
    transcript.refresh_from_db()
    copies = [Tab(writer, take).opened, transcript.draft_to_restore, *Draft.objects.values()]
    assert "മീന" not in json.dumps(copies, ensure_ascii=False)


def test_a_skips_note_loses_the_words_that_are_marked(transcript, writer):
    marked = document(segment(0, 0, 3000, "Mina", personal=True))
    change(transcript, writer, "skip", marked, reason="known", note="I know Mina")
    assert Skip.objects.get().note == "I know [personal]"


def test_an_hour_of_text_with_no_times_opens_in_rows_that_can_be_saved(campaign, writer):
    text = " ".join(f"word{n}" for n in range(9000))
    take = make_take(make_speaker(campaign), 1, text)
    campaign.recordings.update(duration_ms=3_600_000)
    Draft.objects.update(pieces=[[0, 3600, text]])
    take.refresh_from_db()
    drafted = assign(take, writer).document
    assert " ".join(each["text"] for each in drafted["segments"]) == text
    assert Tab(writer, take).send(drafted) == "assigned"
