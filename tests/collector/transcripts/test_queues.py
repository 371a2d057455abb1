"""Who is given which transcript: claims, skips, rejections and the order of handing out."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from collector.checks.models import Draft
from collector.core.refusals import Refusal
from collector.recordings import decisions
from collector.review.reviewer import Reviewer
from collector.transcripts import access, batches, claims, progress
from collector.transcripts.models import Transcript
from tests.support.releases import make_take
from tests.support.signed_in import signed_in
from tests.support.transcripts import GOOD, Tab, assign, change, document, segment, verify

PAGES = "/console/trial/transcripts/"


def another(take, **draft):
    made = make_take(take.speaker, 3, text="a dog runs")
    Draft.objects.filter(pk=made.pk).update(**draft)
    return made


def to_edit(campaign, user):
    return [each.recording for each in access.to_edit(Reviewer(campaign, user))]


def test_two_checkers_each_get_their_own(boss, transcript, take, writer, checker):
    second = assign(another(take), writer)
    for each in (transcript, second):
        change(each, writer, "submit", GOOD)
    early, client = Tab(boss.user, take), signed_in(checker)
    for _again in range(2):
        assert client.post(f"{PAGES}claim").url == f"{PAGES}{take.uuid}/"
    answer = signed_in(boss.user).post("/api/v1/campaigns/trial/transcripts/claim")
    assert answer.json() == {"id": str(second.recording.uuid)}
    assert early.send(action="approve") == "not_yours"
    assert Tab(boss.user, take).opened["mode"] == "read"
    assert Tab(checker, take).send(action="approve") == "verified"
    assert "taken the last one" in client.post(f"{PAGES}claim", {"again": 1}, follow=True).text


@pytest.mark.parametrize("saved", [False, True])
def test_a_claim_lapses_unless_its_checker_saved(boss, transcript, take, writer, checker, saved):
    change(transcript, writer, "submit", GOOD)
    claims.claim_next(Reviewer(boss.campaign, checker))
    tab = Tab(checker, take)
    if saved:
        tab.send()
    assert claims.claim_next(boss) is None
    past = timezone.now() - timedelta(seconds=1)
    Transcript.objects.exclude(claimed_until=None).update(claimed_until=past)
    assert claims.claim_next(boss) == (None if saved else take.uuid)
    assert tab.send(action="approve") == ("verified" if saved else "not_yours")


def test_rejected_recordings_leave_the_queues_and_return_on_undo(boss, take, writer, checker):
    campaign, takes = boss.campaign, [take, another(take), another(take)]
    assign(takes[0], writer)
    change(assign(takes[1], writer), writer, "submit", GOOD)
    verify(takes[2], writer, checker, *GOOD["segments"])

    def seen():
        return (
            access.to_edit(Reviewer(campaign, writer)).count(),
            access.to_check(boss).count(),
            progress.verified_ms(campaign),
            progress.states_and_people(campaign)[0].total(),
            len(signed_in(boss.user).get(f"{PAGES}list/").context["rows"]),
            Tab(writer, take).opened["rejected"],
        )

    assert seen() == (1, 1, 3000, 3, 3, False)
    decisions.decide(campaign, takes, boss.user, "reject", "unclear")
    assert seen() == (0, 0, 0, 0, 0, True)
    assert claims.claim_next(boss) is None
    assert len(signed_in(boss.user).get(f"{PAGES}list/?state=rejected").context["rows"]) == 3
    for each in takes:
        decisions.undo(campaign, each, boss.user)
    assert seen() == (1, 1, 3000, 3, 3, False)


def test_a_skip_needs_a_reason_and_passes_the_work_on(boss, transcript, take, writer, checker):
    campaign, tab, client = boss.campaign, Tab(writer, take), signed_in(boss.user)
    assert tab.send(action="skip") == "no_reason"
    assert tab.send(action="skip", reason="other") == "no_note"
    assert tab.send(action="skip", reason="language", note="<b>Tulu</b>") == "assigned"
    page = client.get(f"{PAGES}progress/").text
    assert "Another language or dialect" in page
    assert "&lt;b&gt;Tulu" in page
    with pytest.raises(Refusal, match="what they skipped"):
        batches.hand_out(campaign, None, [writer], 1, "recordings")
    batches.hand_out(campaign, None, [writer, checker], 1, "recordings")
    assert (to_edit(campaign, writer), to_edit(campaign, checker)) == ([], [take])
    assert Tab(checker, take).opened["document"] == GOOD


def test_a_skipped_check_goes_to_others_until_it_is_offered_again(
    boss, transcript, take, writer, checker
):
    change(transcript, writer, "submit", GOOD)
    skipper = Reviewer(boss.campaign, checker)
    claims.claim_next(skipper)
    assert Tab(checker, take).send(action="skip", reason="known") == "submitted"
    assert (claims.claim_next(skipper), access.to_check(boss).get()) == (None, transcript)
    signed_in(boss.user).post(f"{PAGES}move", {"action": "offer", "transcript": transcript.pk})
    assert claims.claim_next(skipper) == take.uuid


def test_one_that_was_skipped_unedited_still_takes_a_newer_draft(boss, transcript, writer, checker):
    change(transcript, writer, "skip", reason="unclear")
    Draft.objects.update(model="a/better")
    batches.hand_out(boss.campaign, None, [checker], 1, "recordings")
    assert Tab(checker, transcript.recording).opened["machine"]["model"] == "a/better"


def test_the_least_certain_are_handed_out_and_opened_first(boss, take, writer):
    sure, unsure, middling = (another(take, confidence=each) for each in (0.9, 0.2, 0.5))
    asked = {"people": writer.pk, "amount": 2, "unit": "recordings", "order": "least_certain"}
    signed_in(boss.user).post(f"{PAGES}hand-out/", asked)
    assert to_edit(boss.campaign, writer) == [unsure, middling]
    signed_in(boss.user).post(f"{PAGES}hand-out/", asked | {"amount": 5})
    assert to_edit(boss.campaign, writer) == [unsure, middling, sure, take]


def test_figures_stay_with_the_model_that_a_person_began_from(boss, take, writer):
    words = document(segment(0, 0, 3000, "a dog runs off"))
    work = [
        (another(take), 6000),
        (another(take, model="a/better", text="x", pieces=[[0, 3, "a dog runs off"]]), 3000),
        (another(take, model="a/better", text="", pieces=[]), 18_000),
    ]
    begun = [change(assign(each, writer), writer, "edit", words, active_ms=ms) for each, ms in work]
    Draft.objects.update(model="a/latest")
    for each in begun:
        Tab(writer, each.recording).send(words, "submit")
    expected = [
        progress.Drafter("", 1, progress.Pace(10, 100)),
        progress.Drafter("a/better", 1, progress.Pace(60, 0)),
        progress.Drafter("a/whisper", 1, progress.Pace(30, 25)),
    ]
    assert progress.by_model(boss.campaign) == expected
    assert "a/better" in signed_in(boss.user).get(f"{PAGES}progress/").text

    assign(take, writer)
    Transcript.objects.update(draft_model=None)
    migration = import_module("collector.transcripts.migrations.0005_claims_and_skips")
    migration.name_draft_models(apps, None)
    assert progress.by_model(boss.campaign) == expected
