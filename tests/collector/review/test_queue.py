from datetime import timedelta

from django.utils import timezone

from collector.recordings.merges import merge
from collector.recordings.models import Recording
from collector.review import queue as claims
from collector.review.filters import Filter
from collector.review.models import Claim
from collector.review.queue import Queue
from collector.review.reviewer import Reviewer
from tests.collector.review.desk import ids, status
from tests.support.factories import App, measured


def held_takes(speaker, count):
    return [measured(speaker, 5, holds="late") for _ in range(count)]


def test_takes_that_keep_someone_from_qualifying_come_first(campaign, desk, other):
    done, far, near, twin = (App(campaign).speaker for _ in range(4))
    for speaker, seconds in ((done, 300), (far, 100), (near, 290)):
        measured(speaker, seconds)
    merge(twin, near)
    takes = [measured(speaker, 5, holds="late") for speaker in (done, far, near, twin)]
    assert desk.claimed() + other.claimed() == ids(*takes[2:], *takes[:2])


def test_claims_are_kept_until_they_expire(app, desk, other):
    takes = held_takes(app.speaker, 3)
    assert desk.claimed() == desk.claimed() == ids(*takes[:2])
    assert other.claimed() == ids(takes[2])
    Claim.objects.filter(user=desk.user).update(expires_at=timezone.now())
    assert other.claimed() == ids(takes[2], takes[0])
    assert desk.claimed() == ids(takes[1])


def test_what_is_claimed_or_decided_after_it_was_listed_is_skipped(campaign, app, desk, other):
    taken, decided, free = held_takes(app.speaker, 3)
    queue = Queue(Reviewer(campaign, desk.user), Filter())
    listed = list(queue.unclaimed(10))
    queue.unclaimed = lambda most: iter(listed)
    assert claims.claim(taken.pk, other.user)
    other.decide(decided)
    assert claims.fill_claims(queue) == [free.pk]


def test_leaving_lets_claims_go(app, desk, other):
    takes = held_takes(app.speaker, 2)
    desk.claim()
    desk.client.delete(f"{desk.url}/claims")
    assert other.claimed() == ids(*takes)


def test_a_pass_leaves_it_to_others_until_it_is_brought_back(app, desk, other):
    (take,) = held_takes(app.speaker, 1)
    desk.claim()
    desk.post(f"recordings/{take.uuid}/pass")
    assert (desk.claimed(), other.claimed()) == ([], ids(take))
    other.post(f"recordings/{take.uuid}/pass")
    desk.client.delete(f"{desk.url}/passes")
    assert (other.claimed(), desk.claimed()) == ([], ids(take))


def test_an_undone_recording_returns_to_the_same_reviewer(app, desk, other):
    (take,) = held_takes(app.speaker, 1)
    desk.decide(take)
    desk.undo(take)
    assert (other.claimed(), desk.claimed()) == ([], ids(take))
    desk.post(f"recordings/{take.uuid}/pass")
    desk.client.delete(f"{desk.url}/recordings/{take.uuid}/pass")
    assert (other.claimed(), desk.claimed()) == ([], ids(take))


def test_filters_narrow_the_queue_and_the_list(campaign, app, desk):
    late = measured(app.speaker, 5, holds="late")
    silent = measured(App(campaign).speaker, 5, holds="mostly_silent")
    fine = measured(app.speaker, 5)
    desk.decide(fine, tags=["long_pauses"])
    assert desk.claimed("?flag=mostly_silent") == ids(silent)
    assert desk.claimed(f"?speaker={app.speaker.pk}") == ids(late)
    assert desk.listed(f"?speaker={app.speaker}") == ids(fine, late)
    assert desk.listed("?status=held") == ids(late, silent)
    assert (desk.listed("?tag=long_pauses"), desk.listed("?tag=age")) == (ids(fine), [])
    for name in ("status", "flag", "tag", "speaker"):
        assert name in desk.get(f"recordings?{name}={'9' * 30}").json()["detail"]


def test_spot_checks_follow_held_takes_and_keep_their_credit(campaign, app, desk):
    campaign.spot_check_percent = 2
    campaign.save()
    drawn, spared = measured(app.speaker, 7), measured(app.speaker, 9)
    for take, lot in ((drawn, 1), (spared, 2)):
        Recording.objects.filter(pk=take.pk).update(lot=lot)
    (held,) = held_takes(app.speaker, 1)
    assert [(case["id"], case["task"]) for case in desk.claim()] == list(
        zip(ids(held, drawn), ["held", "spot_check"], strict=True)
    )
    assert (status(drawn), app.speaker.credited_ms) == ("accepted", 16_000)
    desk.decide(drawn)
    assert desk.claimed() == ids(held)


def test_the_lot_does_not_follow_from_the_uuid():
    uuid = Recording().uuid
    assert {Recording(uuid=uuid).lot for _ in range(5000)} == set(range(100))


def test_a_mostly_silent_take_with_credit_is_listed_until_it_is_decided(campaign, app, desk):
    campaign.spot_check_percent = 2
    campaign.save()
    drawn, noted, noisy = (measured(app.speaker, 5) for _ in range(3))
    for take, lot in ((drawn, 1), (noted, 50), (noisy, 50)):
        Recording.objects.filter(pk=take.pk).update(lot=lot)
        take.flags.create(name="noisy" if take == noisy else "mostly_silent", holds=False)
    assert Queue(Reviewer(campaign, desk.user), Filter()).counts()["spot_checks"] == 2
    assert desk.listed("?flag=mostly_silent") == ids(noted, drawn)
    assert (desk.claimed(), app.speaker.credited_ms) == (ids(drawn, noted), 15_000)
    desk.decide(noted)
    assert desk.claimed() == ids(drawn)
    desk.undo(noted)
    assert desk.claimed() == ids(drawn, noted)


def test_a_clock_that_was_put_back_does_not_reorder_the_queue(app, desk):
    takes = held_takes(app.speaker, 3)
    Recording.objects.filter(pk=takes[2].pk).update(received_at=timezone.now() - timedelta(hours=1))
    assert desk.claimed() == ids(*takes[:2])
