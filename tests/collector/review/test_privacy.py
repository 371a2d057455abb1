import pytest
from django.core.files.base import ContentFile

from collector.campaigns.models import Speaker
from collector.core.refusals import NotAllowed
from collector.core.storage import files
from collector.privacy.deletion import delete_take
from collector.recordings.decisions import decide
from collector.recordings.merges import merge
from tests.collector.review.desk import Desk, ids, status
from tests.support.factories import App, make_campaign, make_team, measured


def audible(speaker):
    take = measured(speaker, 5, holds="late")
    files.save(take.working_name, ContentFile(b"sound"))
    return take


def hearing(desk, take):
    paths = (f"{desk.url}/recordings", "/console/trial/recordings")
    return {desk.client.get(f"{path}/{take.uuid}/audio").status_code for path in paths}


def copy_of(take, speaker):
    evidence = {"of": str(take.uuid), "seconds": 3, "start_s": 1, "other_start_s": 2}
    copy = audible(speaker)
    copy.flags.create(name="duplicate", holds=True, evidence=evidence)
    return copy


def test_nobody_reviews_their_own_takes_even_through_a_merge(campaign, app, desk):
    own = App(campaign).speaker
    Speaker.objects.filter(pk=own.pk).update(user=desk.user)
    merge(own, app.speaker)
    take = audible(app.speaker)
    assert desk.claim() == desk.listed() == desk.listed(f"?speaker={own.pk}") == []
    assert desk.decide(take, version=0).status_code == 410
    with pytest.raises(NotAllowed):
        decide(campaign, [take], desk.user, "accept")


def test_a_volunteer_who_reviews_never_gets_their_teams_audio(campaign, app, desk, other):
    Speaker.objects.filter(uuid=app.id).update(team=make_team(campaign, volunteer=desk.user))
    take = audible(app.speaker)
    copy = copy_of(take, App(campaign).speaker)
    assert desk.claimed() == desk.listed() == ids(copy)
    assert (hearing(desk, take), hearing(other, take)) == ({404}, {200})
    assert desk.decide(take, version=0).status_code == 410
    duplicate = desk.case(copy)["duplicate"]
    assert (duplicate["earlier"], duplicate["missing"]) == (None, "withheld")


def test_a_duplicate_shows_the_earlier_take_until_it_is_deleted(campaign, app, desk):
    take = audible(app.speaker)
    copy = copy_of(take, App(campaign).speaker)
    assert desk.client.get(desk.case(copy)["duplicate"]["earlier"]["audio"]).getvalue() == b"sound"
    desk.claim()
    desk.decide(take)
    desk.undo(take)
    delete_take(take)
    assert desk.case(copy)["duplicate"]["missing"] == "deleted"


def test_reviewers_see_pseudonyms_only(app, desk):
    take = audible(app.speaker)
    page = desk.client.get("/console/trial/review/list/")
    for seen in (page, desk.post("claims"), desk.get(f"recordings/{take.uuid}")):
        assert app.speaker.pseudonym in seen.text
        assert not any(private in seen.text for private in (app.speaker.name, app.id, "female"))


def test_nobody_else_reaches_the_endpoints(campaign, app, desk):
    take = audible(app.speaker)
    outsider = Desk(make_campaign("other"), "coordinator")
    assert outsider.get(f"recordings/{take.uuid}").status_code == 404
    assert outsider.listed(f"?speaker={app.speaker.pk}") == []
    outsider.url = desk.url
    for stranger in (outsider, Desk(campaign, "volunteer")):
        assert hearing(stranger, take) == {stranger.post("claims").status_code} == {404}
        assert stranger.decide(take, version=0).status_code == 404
    assert app.client.post(f"{desk.url}/claims").status_code == 403
    assert desk.get("agreement").status_code == desk.get("disagreements").status_code == 404
    assert desk.client.get("/console/trial/review/agreement/").status_code == 404
    assert status(take) == "held"
