"""A reviewer is given only their own languages, and a speaker's can be corrected."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.campaigns import roles
from collector.jobs.models import Job
from collector.listening import draws
from collector.review.reviewer import Reviewer
from collector.transcripts import access, batches
from tests.support import pay
from tests.support.factories import make_campaign, make_staff, measured
from tests.support.signed_in import API, Script, signed_in


@pytest.fixture
def campaign(db):
    return make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"}, listen_percent=100)


@pytest.fixture
def script(campaign):
    return Script(make_staff(campaign, "coordinator"))


@pytest.fixture
def bengali(campaign, script):
    """A reviewer who was invited for Bengali."""
    link = script.post("invitations", name="Sample", role="reviewer", languages=["Bangla"])["link"]
    client = signed_in()
    client.post(link)
    return client


def takes(campaign, **options):
    made = {}
    for code in ("hi", "bn"):
        speaker = campaign.speakers.create(terms=campaign.current_terms(), language=code)
        made[code] = measured(speaker, 300, **options)
    return made


def test_the_queue_and_the_list_hold_only_their_languages(campaign, script, bengali):
    held = takes(campaign, holds="late")
    claimed = bengali.post(f"{API}/review/claims").json()["recordings"]
    assert [it["language"] for it in claimed] == ["bn"]
    verdict = {"verdict": "accept", "recordings": [{"id": held["hi"].uuid, "version": 0}]}
    assert bengali.post(f"{API}/review/decisions", verdict, "application/json").status_code >= 400
    listed = script.get("review/recordings?language=Hindi")["results"]
    assert [(it["language"], it["status"]) for it in listed] == [("hi", "held")]


def test_they_hear_only_their_languages_before_pay(campaign, bengali):
    pay.set_rates(campaign)
    made = takes(campaign)
    pay.hear_everyone(campaign, bengali.user)
    assert list(campaign.recordings.filter(heard=True)) == [made["bn"]]
    (other := draws.draw_for(made["hi"].speaker)).save()
    assert bengali.put(f"{API}/review/draws/{other.pk}/pass").json()["code"] == "other_language"


def test_transcripts_follow_a_change_of_their_languages(campaign, script, bengali):
    made, role = takes(campaign), bengali.user.roles.get()
    script.post("hand-outs", 400, people=[bengali.user.pk], amount=5, language="hi")
    batches.hand_out(campaign, None, [bengali.user], 5, batches.RECORDINGS)

    def in_hand():
        return [it.recording for it in access.to_edit(Reviewer(campaign, bengali.user))]

    assert in_hand() == [made["bn"]]
    console = signed_in(script.user)
    console.post(f"/console/trial/people/roles/{role.pk}/languages", {f"languages-{role.pk}": "hi"})
    assert in_hand() == []
    assert "not theirs" in console.get("/console/trial/transcripts/progress/").text
    script.send("patch", f"roles/{role.pk}", {"languages": []})
    assert (in_hand(), roles.languages_of(bengali.user, campaign)) == ([made["bn"]], [])


def test_a_sheet_names_reviewers_languages(campaign, script):
    rows = (
        b'name,role,language\nOne,reviewer,"Hindi, bn"\nTwo,volunteer,Tamil\nThree,reviewer,Tamil'
    )
    body = {"sheet": SimpleUploadedFile("people.csv", rows)}
    [problem] = script.send("post", "invitations/sheet", body, format="multipart")["problems"]
    assert problem.startswith("Line 4: “Tamil” is not one")
    assert [it.languages for it in campaign.invitations.order_by("pk")] == [["hi", "bn"], []]


def test_a_corrected_language_reaches_the_takes_but_not_the_sentences(campaign, script):
    spoken = takes(campaign)["hi"]
    read = measured(spoken.speaker, 3)
    campaign.recordings.filter(pk=read.pk).update(is_read=True)
    for _twice in range(2):
        script.send("patch", f"speakers/{spoken.speaker.uuid}", {"language": "bn"})
    languages = dict(spoken.speaker.recordings.values_list("pk", "language"))
    assert languages == {spoken.pk: "bn", read.pk: "hi"}
    assert [it.subject for it in Job.objects.filter(kind="deep_check")] == [spoken.pk]
    assert campaign.audit.filter(summary__contains="hi → bn").count() == 1
