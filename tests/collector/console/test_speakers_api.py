from tests.support.factories import make_team
from tests.support.releases import finished_archive, licensed, make_speaker, make_take


def test_speakers_are_listed_in_pages_with_all_their_ids(
    script, campaign, django_assert_max_num_queries
):
    takes = [make_take(make_speaker(campaign, name=f"Person {n}")) for n in range(12)]
    finished_archive(licensed(campaign))
    with django_assert_max_num_queries(8):
        first = script.get("speakers/all?limit=10")
    assert (first["count"], len(first["results"])) == (12, 10)
    last = script.get("speakers/all?limit=10&offset=10")["results"][-1]
    assert last["pseudonym"] == takes[-1].speaker.pseudonym
    for name in ("id", "pseudonym", "release_pseudonym"):
        assert script.get(f"speakers/{last[name]}") == last
        assert script.get(f"speakers/all?words={last[name]}&language=English")["results"] == [last]
    (take,) = script.get(f"speakers/{last['release_pseudonym']}/recordings")["results"]
    assert (take["release_id"], take["duration_s"]) == (takes[-1].release_id, 0.5)
    assert "standing" in script.get("speakers/all?standing=best", 400)["fields"]


def test_a_speaker_is_moved_and_paused_once(script, campaign):
    path, team = f"speakers/{make_speaker(campaign)}", make_team(campaign)
    for _ in range(2):
        changed = script.send("patch", path, {"team": team.pk, "paused": True})
    assert (changed["team"], bool(changed["paused_at"])) == (team.pk, True)
    assert campaign.audit.count() == 2
    assert "no team" in script.send("patch", path, {"team": team.pk + 1}, 400)["detail"]
    assert script.send("patch", path, {"team": None})["team"] is None
