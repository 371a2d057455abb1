"""What a personal mark does to releases and to the stored text, in the orders that people use."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.db import transaction
from django.utils import timezone

from collector.checks import deep_lane, drafting
from collector.checks.models import Draft
from collector.ingest.layouts import release as release_layout
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.rows import LeftOut, Row
from collector.jobs.models import Job
from collector.privacy import deletion
from collector.recordings import decisions
from collector.recordings.models import public_id, set_flag
from collector.releases import building, recall_list
from collector.releases.models import Item
from collector.review.reviewer import Reviewer
from collector.transcripts import batches, editing
from collector.transcripts.gold_clips import Passage
from collector.transcripts.models import Transcript
from collector.transcripts.scoring import error_counts, systems
from collector.transcripts.scoring.models import Output
from collector.transcripts.scoring.references import Basis
from qc.rules import Finding
from qc.speech import transcript as drafted
from qc.speech.pipeline import ModelOutputs
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import (
    finished_archive,
    json_lines,
    licensed,
    make_speaker,
    make_take,
    metadata,
    samples_in,
    source_samples,
)
from tests.support.signed_in import API, signed_in
from tests.support.transcripts import assign, change, document, segment

HEARD = [[0, 0.3, "my name is meena and"], [0.3, 0.4, "I see a dog"]]
WHOLE = document(segment(0, 0, 300, "my name is Mina and"), segment(3, 300, 400, "I see a dog"))


def marked(before="my name is", name="Mina", start=100):
    return document(
        segment(0, 0, start, before),
        segment(1, start, 200, name, personal=True),
        segment(2, 200, 300, "and"),
        segment(3, 300, 400, "I see a dog"),
    )


@pytest.fixture
def take(campaign):
    return make_take(make_speaker(licensed(campaign)), 0.4, pieces=HEARD)


@pytest.fixture
def work(campaign, take, coordinator):
    """Does the named steps to the take's transcript, each with the document that follows it."""
    writer = make_staff(campaign, "reviewer")
    transcript = assign(take, writer)

    def do(actions, new=None):
        for action in actions.split():
            if action == "reopen":
                batches.reopen(Reviewer(campaign, coordinator), transcript, "Again.")
            else:
                change(transcript, coordinator if action == "approve" else writer, action, new)

    return do


def current(release):
    """Return the release's version, its one take's text and state, and what is recalled."""
    run_jobs()
    release.refresh_from_db()
    content = release.items.get().content
    recalled = [(it.action, it.spans) for it in recall_list.for_archive(release)]
    return release.version, content["text"], content["text_state"], recalled


def ten_minutes_pass():
    Job.objects.filter(state="waiting", kind="apply_marks").update(due_at=timezone.now())
    run_jobs()


def test_a_revision_keeps_the_verified_text_around_a_mark(campaign, take, work, tmp_path):
    work("submit approve", WHOLE)
    release = finished_archive(campaign).release
    work("reopen submit", marked())
    revised = ("1.1", "my name is [personal] and I see a dog", "verified")
    assert current(release) == (*revised, [("replace", [[0.1, 0.2]])])
    work("approve")
    assert current(release)[:3] == revised

    archive = building.add_archive(release, "wav", "whole", stored=False)
    building.write_folder(archive, out := tmp_path / "out", lambda _done: None)
    assert metadata(out)[0]["text"] == revised[1]
    assert (out / "withdrawn.txt").read_text() == f"{public_id(take.pk)}\n"
    assert json_lines(out / "recalls.jsonl") == [
        {"recording": public_id(take.pk), "action": "replace", "spans": [[0.1, 0.2]]}
    ]
    [audio], whole = out.rglob("*.wav"), source_samples(take)
    assert samples_in(audio.read_bytes()) == whole[:3200] + bytes(3200) + whole[6400:]


def test_a_frozen_draft_goes_and_the_verified_text_comes_in_its_place(campaign, work):
    release = finished_archive(campaign).release
    work("submit", marked())
    recalled = [("replace", [[0.1, 0.2]])]
    assert current(release) == ("1.1", "", "none", recalled)
    work("approve")
    assert current(release) == (
        "1.2",
        "my name is [personal] and I see a dog",
        "verified",
        recalled,
    )


def test_mark_widen_unmark_and_withdraw(campaign, take, work):
    work("submit approve", marked())
    release = finished_archive(campaign).release
    work("reopen submit approve")
    assert current(release) == ("1.0", "my name is [personal] and I see a dog", "verified", [])

    work("reopen submit approve", marked("my name", "is", start=50))
    widened = (
        "1.1",
        "my name [personal] and I see a dog",
        "verified",
        [("replace", [[0.05, 0.2]])],
    )
    assert current(release) == widened
    work("reopen submit approve", WHOLE)
    assert current(release) == widened
    later = finished_archive(campaign).release
    assert current(later) == ("2.0", "my name is Mina and I see a dog", "verified", [])

    deletion.delete_take(take)
    for each in (release, later):
        [recall] = recall_list.for_archive(each)
        assert (recall.action, recall.cause) == ("delete", "Withdrawn or erased")


def test_a_word_moved_into_a_mark_is_recalled_though_the_span_is_the_same(campaign, work):
    work("submit approve", marked("my name is Mina", "Das"))
    release = finished_archive(campaign).release
    work("reopen submit", marked("my name is", "Mina"))
    assert current(release)[:2] == ("1.1", "my name is [personal] [personal] and I see a dog")


def test_a_take_that_is_marked_and_accepted_again_stays_listed(campaign, take, work, coordinator):
    first = finished_archive(campaign).release
    take.checked_at = timezone.now()
    take.save()
    decisions.decide(campaign, [take], coordinator, "reject", "personal")
    work("submit approve", marked())
    decisions.decide(campaign, [take], coordinator, "accept")
    assert current(finished_archive(campaign).release)[3] == [("replace", [[0.1, 0.2]])]
    assert [it.action for it in recall_list.for_archive(first)] == ["delete"]


def test_a_mark_that_is_undone_in_the_sitting_recalls_and_erases_nothing(campaign, take, work):
    release = finished_archive(campaign).release
    work("edit", marked())
    assert "Mina" in json.dumps(Transcript.objects.get().document)
    work("edit", WHOLE)
    ten_minutes_pass()
    assert current(release) == ("1.0", "my name is meena and I see a dog", "machine draft", [])
    assert "meena" in json.dumps(Transcript.objects.get().baseline)


def test_a_mark_that_is_never_submitted_takes_effect_too(campaign, take, work, coordinator):
    release = finished_archive(campaign).release
    work("edit", marked())
    assert current(release)[0] == "1.0"
    ten_minutes_pass()
    assert current(release)[:2] == ("1.1", "")
    work("edit", marked())  # The editor is still open, and sends the words again.
    ten_minutes_pass()
    opened = signed_in(coordinator).get(f"{API}/transcripts/{take.uuid}").text
    assert ("I see a dog" in opened, "Mina" in opened, "meena" in opened) == (True, False, False)
    assert current(release)[0] == "1.1"


def test_staff_pages_lose_the_words_at_once_and_no_check_brings_them_back(
    campaign, take, work, coordinator
):
    quoting = Finding("repetitive", False, {"share": 1, "phrase": "is meena"})
    set_flag(take.pk, quoting.name, quoting)
    staff = signed_in(coordinator)
    pages = [
        f"{API}/review/recordings/{take.uuid}",
        f"{API}/review/recordings",
        f"/console/trial/speakers/{take.speaker_id}/",
    ]

    def showing(word):
        return [page for page in pages if word in staff.get(page).text]

    assert showing("meena") == pages
    work("edit", marked())
    assert showing("meena") == []
    assert staff.get(pages[0]).json()["draft"]["text"] == "my name is [personal] and I see a dog"

    work("submit")
    heard = drafted.Transcript("my name is meena and I see a fog", [], "en", 1.0, "newer")
    result = deep_lane.Result(
        ModelOutputs(heard, None, None, None), set(), [], drafting.Reading(heard, [quoting])
    )
    with transaction.atomic():
        deep_lane._store(take, result)
    assert showing("meena") == []
    assert staff.get(pages[0]).json()["draft"]["model"] == "newer"
    line = f"{public_id(take.pk)} {heard.text}"
    systems.add_file(campaign, coordinator, "Newer", line.encode())
    assert Output.objects.get().text == "my name is [personal] and I see a fog"


def test_a_mark_made_while_a_release_freezes_is_in_it(campaign, work, monkeypatch):
    contents_of = building.contents_of

    def then_mark(*asked):
        monkeypatch.undo()
        read = contents_of(*asked)
        work("submit approve", marked())
        return read

    monkeypatch.setattr(building, "contents_of", then_mark)
    release = finished_archive(campaign).release
    assert current(release) == ("1.0", "my name is [personal] and I see a dog", "verified", [])


def test_an_upgrade_recalls_what_the_released_version_left(campaign, take, work, coordinator):
    work("submit approve", WHOLE)
    rejected = make_take(take.speaker, text="I live at number nine")
    release = finished_archive(campaign).release
    # As that version stored a rejection and a mark.
    rejected.decisions.create(user=coordinator, verdict="reject", reason="personal")
    Transcript.objects.update(document=marked(), personal=[[0.1, 0.2]])
    item = Item.objects.get(recording=take)
    item.content |= {"text": "", "pieces": [], "text_state": "none", "silenced": [[0.1, 0.2]]}
    item.save()
    campaign.releases.update(revision=1)
    release.archives.update(revision=1)

    import_module("collector.releases.migrations.0005_recall_stored").queue_recalls(apps, None)
    run_jobs()
    recalled = [("replace", [[0.1, 0.2]]), ("delete", [])]
    assert current(release) == (
        "1.2",
        "my name is [personal] and I see a dog",
        "verified",
        recalled,
    )
    opened = editing.open_transcript(Transcript.objects.get(), Reviewer(campaign, coordinator), "")
    take.refresh_from_db()
    left = f"{opened} {take.draft.text} {list(take.transcript.revisions.values())}"
    assert ("Mina" in left, "meena" in left) == (False, False)


def test_scores_do_not_quote_a_take_that_was_rejected_as_personal(
    campaign, take, work, coordinator
):
    work("submit approve", WHOLE)
    drafts = error_counts.draft_system(campaign)
    assert "meena" in str(error_counts.marked_clips(drafts, Basis(campaign), [Passage(take.pk)]))
    decisions.decide(campaign, [take], coordinator, "reject", "personal")
    assert error_counts.marked_clips(drafts, Basis(campaign), [Passage(take.pk)]) == []


def test_a_slip_that_is_undone_leaves_the_draft_whole(campaign, take, work):
    work("edit", marked())
    work("edit", marked("my name", start=50))
    assert "meena" not in Draft.objects.get().text
    work("edit", WHOLE)
    ten_minutes_pass()
    assert Draft.objects.get().pieces == HEARD
    assert current(finished_archive(campaign).release)[1] == "my name is meena and I see a dog"
    assert Transcript.objects.get().draft_to_restore is None


def test_a_listed_recording_is_not_ingested_from_the_archive_that_silences_it(
    campaign, work, tmp_path
):
    """A later list that says to delete it has the very same bytes."""
    release = finished_archive(campaign).release
    work("submit approve", marked())
    current(release)
    archive = building.add_archive(release, "wav", "whole", stored=False)
    building.write_folder(archive, out := tmp_path / "out", lambda _done: None)
    kinds = {type(each) for each in release_layout.reader(Folder(out))()}
    assert (LeftOut in kinds, Row in kinds) == (True, False)


def test_blanking_a_marked_row_brings_no_word_back(work):
    Draft.objects.update(pieces=[HEARD[0], [0.3, 0.4, "I see a dog Mina"]], matched=["mina"])
    work("edit", marked())
    work("edit", marked(name=""))
    work("edit submit", marked(name="", start=110))
    assert "mina" not in str(Draft.objects.values().get()).lower()
