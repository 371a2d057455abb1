"""A take that a person finds personal or objectionable leaves the releases that hold it."""

import pytest
from django.db.models import Q
from django.test import Client
from django.utils import timezone

from collector.core.refusals import Refusal
from collector.corpus.selection import Choice
from collector.recordings import decisions, speaker_actions
from collector.recordings.models import public_id
from collector.releases import access, building, recall_list
from collector.review.agreement import disagreements
from collector.review.reviewer import Reviewer
from collector.transcripts import batches
from collector.transcripts.access import to_edit
from tests.collector.review.desk import Desk
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import export, finished_archive, make_speaker, make_take

PAGE = "/console/trial/releases/1/"


@pytest.fixture
def take(campaign, speaker):
    make_take(make_speaker(campaign), 0.05)
    return make_take(speaker, 0.05, checked_at=timezone.now())


@pytest.fixture
def desk(campaign):
    return Desk(campaign, "coordinator")


def holds(release, take):
    return release.items.filter(recording=take).exists()


def listed(release):
    return [(it.id, it.action) for it in recall_list.for_archive(release)]


def by_the_queue(desk, take, reason):
    assert desk.decide(take, "reject", reason=reason).status_code == 201


def by_the_list(desk, take, reason):
    form = {"recording": f"{take.uuid}:0", "verdict": "reject", "reason": reason}
    desk.client.post("/console/trial/review/decide", form)


def by_a_second_opinion(desk, take, reason):
    take.campaign.second_review_percent = 100
    take.campaign.save()
    desk.decide(take)
    assert Desk(take.campaign).opine(take, "reject", reason=reason).status_code == 204


def by_rejecting_all(desk, take, reason):
    desk.decide(take, "reject", reason="reading")
    speaker_actions.pause_and_reject(take.speaker, reason, desk.user)


@pytest.mark.parametrize(
    "reject", [by_the_queue, by_the_list, by_a_second_opinion, by_rejecting_all]
)
@pytest.mark.parametrize("reason", decisions.RECALLING)
@pytest.mark.long
def test_every_way_of_objecting_recalls_it(campaign, take, desk, reject, reason):
    archive = finished_archive(campaign)
    reject(desk, take, reason)
    assert not access.is_downloadable(archive)
    for release in (archive.release, finished_archive(campaign).release):
        assert not holds(release, take)
        assert listed(release) == [(public_id(take.pk), "delete")]


def test_another_reason_leaves_a_release_as_it_is(campaign, take, desk):
    archive = finished_archive(campaign)
    by_the_queue(desk, take, "off_topic")
    assert access.is_downloadable(archive)
    assert holds(archive.release, take)


def test_reject_undo_and_reject_again(campaign, take, desk):
    first, gone = finished_archive(campaign).release, [(public_id(take.pk), "delete")]
    by_the_queue(desk, take, "personal")
    desk.undo(take)
    second = finished_archive(campaign).release
    assert (holds(first, take), listed(first)) == (False, gone)
    assert (holds(second, take), listed(second)) == (True, [])

    by_the_queue(desk, take, "personal")
    assert (holds(second, take), listed(second)) == (False, gone)
    assert [it.version for it in campaign.releases.order_by("number")] == ["1.1", "2.1"]


def test_undoing_an_acceptance_brings_back_the_objection_under_it(campaign, take, desk):
    by_the_queue(desk, take, "objectionable")
    desk.decide(take)
    release = finished_archive(campaign).release
    assert holds(release, take)
    desk.undo(take)
    assert not holds(release, take)


@pytest.mark.parametrize("step", ["contents_of", "_add_items", "mark_building"])
def test_a_release_that_nobody_has_yet_loses_it_unlisted(campaign, take, desk, monkeypatch, step):
    release, done = building.start(campaign, None, Choice(), "wav").release, getattr(building, step)

    def then_reject(*arguments):
        monkeypatch.undo()
        result = done(*arguments)
        by_the_queue(desk, take, "personal")
        return result

    monkeypatch.setattr(building, step, then_reject)
    run_jobs()
    run_jobs()
    release.refresh_from_db()
    assert (release.version, release.state, release.recordings) == ("1.0", "final", 1)
    assert (holds(release, take), listed(release)) == (False, [])


def test_the_page_says_who_must_delete_what(campaign, take, desk, out):
    later = make_take(take.speaker, 0.05)
    release = export(campaign, out)
    building.add_archive(release, "wav", "whole")
    by_the_queue(desk, take, "personal")
    run_jobs()
    asked = access.request_access(release, "127.0.0.1", "A Lab", "lab@example.org", "ASR")
    access.decide_request(asked, desk.user, True)
    link = f"/download/{access.link_key(asked)}/"
    assert "withdrawn from earlier versions: 1." in Client().get(link).text
    Client().get(f"{link}{access.downloadable_archives(release).get().pk}").getvalue()
    by_the_queue(desk, later, "objectionable")

    page = desk.client.get(PAGE)
    assert "Withdrawn: 2 recordings" in page.text
    assert public_id(take.pk) in page.text
    assert [(it.who, it.archive.version, owed) for it, owed in page.context["holders"]] == [
        ("A Lab (lab@example.org)", "1.1", {"delete": 1}),
        ("batao export, on the server", "1.0", {"delete": 2}),
    ]
    assert campaign.audit.filter(summary__startswith=f"Recalled {public_id(take.pk)}").exists()


def test_a_second_opinion_stands_until_the_take_is_decided_again(campaign, take, desk):
    by_a_second_opinion(desk, take, "personal")
    assert desk.undo(take).status_code == 204
    assert not holds(finished_archive(campaign).release, take)
    assert disagreements(campaign).count() == 1
    assert desk.client.get("/console/trial/review/agreement/").status_code == 200
    desk.decide(take)
    assert disagreements(campaign).count() == 0
    assert holds(finished_archive(campaign).release, take)


def test_a_take_that_is_objected_to_is_nobodys_work(campaign, take, desk):
    writer = Reviewer(campaign, make_staff(campaign, "reviewer"))
    only = Q(pk=take.pk)
    batches.hand_out(campaign, None, [writer.user], 1, "recordings", only)
    by_a_second_opinion(desk, take, "personal")
    assert not to_edit(writer).exists()
    campaign.transcripts.update(transcriber=None)
    with pytest.raises(Refusal, match="No accepted recording"):
        batches.hand_out(campaign, None, [writer.user], 1, "recordings", only)


def test_an_objection_that_agreed_with_an_undone_rejection_is_listed(campaign, take, desk):
    campaign.second_review_percent = 100
    campaign.save()
    by_the_queue(desk, take, "unclear")
    assert Desk(campaign).opine(take, "reject", reason="personal").status_code == 204
    assert disagreements(campaign).count() == 0
    desk.undo(take)
    assert disagreements(campaign).count() == 1
