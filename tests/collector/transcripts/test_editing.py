import uuid

import pytest

from collector.checks.models import Draft
from collector.privacy.deletion import delete_take
from collector.transcripts.models import Revision, Transcript
from tests.support.factories import make_staff
from tests.support.transcripts import GOOD, Tab, assign, document, segment


def test_it_opens_on_the_draft_with_the_machines_speakers(transcript, take, writer):
    tab = Tab(writer, take)
    found = [
        [s["start"], s["end"], s["speaker"], s["text"]] for s in tab.opened["document"]["segments"]
    ]
    assert found == [[0, 1500, 0, "a dog runs"], [1500, 3000, 1, "call me on five five"]]
    assert (tab.opened["mode"], tab.opened["machine"]["model"]) == ("edit", "a/whisper")
    assert len(tab.client.get(f"{tab.url}/waveform").content) == 300


def test_two_tabs_cannot_overwrite_each_other_and_a_retry_is_safe(transcript, take, writer):
    first, second, name = Tab(writer, take), Tab(writer, take), uuid.uuid4()
    assert first.send(id=name, active_ms=500) == "assigned"
    assert first.send(id=name, version=0, active_ms=500) == "assigned"
    assert second.send(document()) == "changed_elsewhere"
    assert first.send(active_ms=250) == "assigned"
    assert Tab(writer, take).opened["document"] == GOOD
    assert list(transcript.revisions.values_list("active_ms", flat=True)) == [750]


def test_a_second_person_returns_and_then_corrects_it(transcript, take, writer, checker):
    tab = Tab(writer, take)
    assert Tab(checker, take).opened["code"] == "not_found"
    assert tab.send(tab.opened["document"], "submit") == "unreviewed"
    assert tab.send(action="submit") == "submitted"
    assert [tab.send(), tab.send(action="approve")] == ["not_yours"] * 2
    second = Tab(checker, take)
    assert second.send(action="return") == "no_note"
    assert second.send(action="return", note="Listen again") == "returned"
    tab = Tab(writer, take)
    assert tab.opened["history"][0]["note"] == "Listen again"
    assert tab.send(action="submit") == "submitted"
    better = document(GOOD["segments"][0], segment(1, 1500, 3000, "call him", 1))
    assert Tab(checker, take).send(better, "approve") == "verified"
    assert list(transcript.revisions.values_list("author", "action", "word_edits")) == [
        (writer.pk, "submit", 4),
        (checker.pk, "return", 0),
        (writer.pk, "submit", 4),
        (checker.pk, "correct", 1),
    ]


def test_a_new_draft_never_replaces_a_persons_work(transcript, take, writer):
    Tab(writer, take).send()
    Draft.objects.update(model="a/better", text="new", pieces=[[0, 3, "new"]])
    opened = Tab(writer, take).opened
    assert (opened["document"], opened["machine"]["model"]) == (GOOD, "a/whisper")


def test_a_draft_that_comes_before_any_work_is_used(take, writer):
    draft = Draft.objects.get()
    Draft.objects.all().delete()
    assign(take, writer)
    early = Tab(writer, take)
    assert [each["text"] for each in early.opened["document"]["segments"]] == ["", ""]
    draft.save()
    assert Tab(writer, take).opened["document"]["segments"][0]["text"] == "a dog runs"
    assert early.send() == "changed_elsewhere"


def test_an_unedited_transcript_opens_on_the_newest_draft(transcript, take, writer):
    old = Tab(writer, take)
    assert Tab(writer, take).version == old.version
    Draft.objects.update(model="a/better", text="new", pieces=[[0, 1.5, "new"]])
    opened = Tab(writer, take).opened
    assert [each["text"] for each in opened["document"]["segments"]] == ["new"]
    assert opened["machine"]["model"] == "a/better"
    assert old.send() == "changed_elsewhere"


@pytest.mark.parametrize("rows", [[], [""], [" ", "…"]])
def test_speech_is_never_passed_on_as_empty(transcript, take, writer, checker, rows):
    empty = document(*(segment(n, n * 10, n * 10 + 10, text) for n, text in enumerate(rows)))
    tab = Tab(writer, take)
    assert [tab.send(empty), tab.send(empty, "submit")] == ["assigned", "no_words"]
    assert tab.send(document(segment(0, 0, 3000, "[noise]")), "submit") == "submitted"
    assert Tab(checker, take).send(empty, "approve") == "no_words"


@pytest.mark.parametrize(
    "bad",
    [
        document(segment(0, 900, 900, "")),
        document(segment(0, 0, 3001, "")),
        document(segment(0, -1, 10, "")),
        document(segment(0, 0, 10, "", speaker=2)),
        document(segment(0, 0, 10, ""), segment(0, 10, 20, "")),
        document(segment(0, 0, 10, ""), segment(1, 0, 10, "")),
        document(segment(0, 0, 10.5, "")),
        document("text"),
        {"segments": []},
    ],
)
def test_a_bad_document_is_refused_and_changes_nothing(transcript, take, writer, bad):
    assert Tab(writer, take).send(bad) == "invalid_document"
    assert not Revision.objects.exists()


def test_a_volunteer_who_also_reviews_never_hears_their_own_team(campaign, take, writer):
    team = campaign.teams.create(name="N", volunteer=writer, terms=campaign.current_terms())
    campaign.speakers.update(team=team)
    assign(take, writer)
    assert Tab(writer, take).opened["code"] == "not_found"
    assert Tab(make_staff(campaign, "coordinator"), take).opened["mode"] == "read"


def test_a_withdrawn_take_leaves_no_revision(transcript, take, writer):
    tab = Tab(writer, take)
    tab.send()
    delete_take(take)
    assert tab.send() == "not_found"
    assert not Revision.objects.exists()


def test_whoever_wrote_it_cannot_approve_it_after_it_has_moved(transcript, take, writer, checker):
    Tab(writer, take).send()
    Transcript.objects.update(transcriber=checker)
    assert Tab(checker, take).send(action="submit") == "submitted"
    assert Tab(writer, take).send(action="approve") == "not_yours"
