from collections import Counter

from collector.operations.demo import open_demo
from collector.recordings.decisions import decide
from tests.support.factories import App, make_staff


def test_asking_again_gives_the_same_few(app):
    assert len(app.offered()) == 5
    assert app.offered() == app.offered()


def test_recorded_and_skipped_ones_do_not_come_back(app):
    recorded, skipped, *_ = app.offered()
    app.send(b"not checked yet", recorded)
    assert app.post("skips", stimulus=skipped).status_code == 204
    rest = app.offered("?count=60")
    assert len(rest) == 10
    assert not {recorded, skipped} & set(rest)
    assert app.offered("?skipped=true") == [skipped]


def test_a_rejected_take_frees_its_stimulus(app, campaign):
    recording = app.send(b"anything")
    decide(campaign, [recording], make_staff(campaign, "reviewer"), "reject", "unclear")
    assert recording.stimulus_id in app.offered()


def test_coverage_stays_even(campaign):
    offers = Counter(stimulus for _ in range(11) for stimulus in App(campaign).offered())
    assert len(offers) == 12
    assert max(offers.values()) - min(offers.values()) <= 1


def test_what_most_people_skip_sinks(campaign):
    disliked = campaign.pool.first().stimulus_id
    for _ in range(5):
        app = App(campaign)
        app.post("skips", stimulus=disliked)
        app.offered("?count=60")
    newcomer = App(campaign)
    assert disliked not in newcomer.offered("?count=11")
    assert newcomer.offered("?count=12")[-1] == disliked


def test_one_person_skipping_twice_counts_once(app, campaign):
    stimulus = app.offered()[0]
    app.post("skips", stimulus=stimulus)
    app.post("skips", stimulus=stimulus)
    assert campaign.pool.get(stimulus=stimulus).skipped == 1


def test_a_retired_one_is_withdrawn_and_running_out_is_noted(app, campaign):
    app.offered()
    campaign.pool.update(retired=True)
    assert app.offered() == []
    assert app.speaker.ran_out_at


def test_a_picture_comes_without_its_captions_or_name(db):
    app = App(open_demo())
    picture = app.get("stimuli")[0]
    assert picture.keys() == {"id", "kind", "url", "text", "audio"}
    assert (picture["kind"], picture["text"]) == ("picture", "")
    assert app.client.get(picture["url"])["Content-Type"].startswith("image/")


def test_a_reported_one_is_counted_and_never_offered_again(app, campaign):
    stimulus = app.offered()[0]
    for _ in range(2):
        assert app.post("reports", stimulus=stimulus).status_code == 204
    assert campaign.pool.get(stimulus=stimulus).reported == 1
    assert stimulus not in app.offered("?count=60") + app.offered("?skipped=true")


def test_a_paused_campaign_offers_nothing(app, campaign):
    campaign.state = "paused"
    campaign.save()
    assert app.client.get(f"{app.url}/stimuli").json()["code"] == "not_open"
