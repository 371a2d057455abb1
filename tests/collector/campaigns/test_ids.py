"""The ids in a release lead staff back to the recording and the speaker."""

import pytest

from tests.support.factories import make_campaign, make_staff
from tests.support.releases import finished_archive, licensed, make_speaker, make_take
from tests.support.signed_in import API, signed_in
from tests.support.transcripts import assign

CONSOLE = "/console/trial"


@pytest.fixture
def take(campaign):
    made = [make_take(make_speaker(campaign, name=f"Person {n}")) for n in range(2)]
    finished_archive(licensed(campaign))
    made[1].voice = campaign.voices.get(speaker=made[1].speaker).pseudonym
    return made[1]


def test_a_reviewer_finds_a_recording_by_its_release_id_but_no_speaker_by_theirs(campaign, take):
    client, clip = signed_in(make_staff(campaign, "reviewer")), f"{take.voice}-{take.release_id}-0"
    assign(take, client.user)
    for named in (take.release_id, clip, take.uuid):
        for path in ("review/recordings", "transcripts"):
            found = client.get(f"{API}/{path}/{named}")
            assert (found.data["id"], found.data["release_id"]) == (str(take.uuid), take.release_id)
            assert take.voice not in found.text
        assert f'data-first="{take.uuid}"' in client.get(f"{CONSOLE}/transcripts/{named}/").text
    for typed in (f"audio/{clip}.wav", f" R{take.pk} ", f"T{take.pk:06d}", take.uuid):
        rows = client.get(f"{CONSOLE}/review/list/", {"id": typed}).context["rows"]
        assert [row["id"] for row in rows] == [take.uuid]
    for asked in ({"id": take.voice}, {"speaker": take.voice}):
        assert client.get(f"{API}/review/recordings", asked).status_code == 400
    verdict = {"verdict": "accept", "recordings": [{"id": take.release_id, "version": 0}]}
    decided = client.post(f"{API}/review/decisions", verdict, "application/json")
    assert decided.data["recordings"][0]["id"] == str(take.uuid)


def test_a_coordinator_finds_a_speaker_by_any_id(campaign, take):
    client, speaker = signed_in(make_staff(campaign, "coordinator")), take.speaker
    page = client.get(f"{CONSOLE}/speakers/{speaker.pk}/").text
    assert take.voice in page
    assert take.release_id in page
    for named in (take.voice, speaker.pseudonym, speaker.uuid):
        assert client.get(f"{API}/pay/speakers/{named}").status_code == 200
    for words in (take.voice.upper(), speaker.pseudonym, speaker.uuid, take.release_id):
        found = client.get(f"{CONSOLE}/speakers/", {"words": words}).context["page"]
        assert list(found) == [speaker]
    assign(take, client.user)
    listed = client.get(f"{CONSOLE}/transcripts/list/", {"recording": take.release_id})
    assert [row.pk for row in listed.context["rows"]] == [take.pk]


def test_an_id_reaches_nothing_from_another_campaign(take):
    client = signed_in(make_staff(make_campaign("other"), "coordinator"))
    for path in (f"review/recordings/{take.release_id}", f"speakers/{take.voice}/data"):
        assert client.get(f"/api/v1/campaigns/other/{path}").status_code == 404
    for words in (take.voice, take.release_id):
        assert not client.get("/console/other/speakers/", {"words": words}).context["page"]
