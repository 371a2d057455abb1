from functools import cache
from importlib import import_module
from unittest import mock

import numpy as np
import pytest
from django.apps import apps

from collector.campaigns.configuration import set_state
from collector.checks import copy_search, erased_takes, rhythm_index, scheduling, voices
from collector.checks.jobs import COPY_SEARCH, FAST_CHECK
from collector.checks.models import Embedding, RhythmKey, StoredRhythm, VoicePrint
from collector.jobs import queue
from collector.jobs.models import Job
from collector.jobs.runner import run_job
from collector.privacy.deletion import delete_take
from collector.recordings.decisions import decide, undo
from collector.recordings.models import ErasedHash, ErasedTake, Flag, Recording, UnhashedRhythm
from qc.audio.samples import RATE
from qc.speech.voices import DEFAULT_MODEL
from tests.qc.changes import at_speed
from tests.qc.sounds import take
from tests.support.clips import wav
from tests.support.factories import App, make_campaign, make_staff, measured, run_jobs
from tests.support.pay import set_rates

pytestmark = pytest.mark.usefixtures("vad")


@cache
def audio(number, speed=1):
    return wav(at_speed(take(number)[: 5 * RATE], speed))


def run(kind, *takes):
    for each in takes:
        run_job(queue.due().get(kind=kind, subject=each.pk).pk)


def checked(campaign, *audios):
    """A take from each of several new speakers, after its fast check and before its search."""
    takes = [App(campaign).send(each) for each in audios]
    run(FAST_CHECK, *takes)
    return takes


def statuses(*takes):
    return [Recording.objects.get(pk=each.pk).status for each in takes]


def waiting(campaign):
    return set(scheduling.awaiting_copy_search(campaign))


def before(step, action):
    """Have something happen just before the job's next call of `step`."""
    real, actions = getattr(copy_search, step), [action]

    def interrupted(*arguments):
        if actions:
            actions.pop()()
        return real(*arguments)

    return mock.patch.object(copy_search, step, interrupted)


@pytest.fixture
def pair(campaign):
    return checked(campaign, audio(1), audio(1, 0.88))


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_take_is_held_whichever_is_searched_first(campaign, pair, order):
    first, copy = pair
    assert statuses(first, copy) == ["accepted", "accepted"]
    run(COPY_SEARCH, pair[::order][0])
    assert copy.speaker_id in waiting(campaign)
    run(COPY_SEARCH, pair[::order][1])
    assert statuses(first, copy) == ["accepted", "held"]
    assert Recording.objects.get(pk=copy.pk).speaker.credited_ms == 0
    assert not waiting(campaign)
    evidence = Flag.objects.get(name="duplicate").evidence
    assert (evidence["reason"], evidence["of"]) == ("rhythm", str(first.uuid))
    assert evidence["start_s"] * 0.88 == pytest.approx(evidence["other_start_s"], abs=0.1)
    assert evidence["seconds"] > 4
    assert evidence["score"] > 0.8


@pytest.mark.parametrize("step", ["index_entries", "find_copies"])
def test_two_copies_searched_at_once_find_each_other(pair, step):
    with before(step, lambda: run(COPY_SEARCH, pair[1])):
        run(COPY_SEARCH, pair[0])
    assert statuses(*pair) == ["accepted", "held"]


def test_searching_again_changes_nothing_and_keeps_a_decision(campaign, pair):
    run(COPY_SEARCH, *pair)
    decide(campaign, [pair[1]], make_staff(campaign, "reviewer"), "accept")
    was = list(Flag.objects.filter(name="duplicate").values()), RhythmKey.objects.count()
    for each in pair:
        queue.enqueue(FAST_CHECK, each.pk, version=2)
    run(FAST_CHECK, *pair)
    run(COPY_SEARCH, *pair)
    assert (list(Flag.objects.filter(name="duplicate").values()), RhythmKey.objects.count()) == was
    assert statuses(*pair) == ["accepted", "accepted"]


def test_an_accept_from_before_the_copy_was_found_does_not_clear_it(campaign, pair):
    copy, reviewer = pair[1], make_staff(campaign, "reviewer")
    decide(campaign, [copy], reviewer, "accept")
    run(COPY_SEARCH, *pair)
    assert statuses(copy) == ["held"]
    decide(campaign, [copy], reviewer, "accept")
    assert statuses(copy) == ["accepted"]
    undo(campaign, copy, reviewer)
    assert statuses(copy) == ["held"]


def test_a_copy_found_after_its_deep_check_leaves_its_senders_voice_print(pair):
    for each in pair:
        vector = np.eye(256, dtype="<f4")[0].tobytes()
        Embedding.objects.create(recording=each, model=DEFAULT_MODEL, vector=vector)
        voices.summarise(each.speaker)
    assert VoicePrint.objects.count() == 2
    run(COPY_SEARCH, *pair)
    assert VoicePrint.objects.get().speaker == pair[0].speaker


def test_other_speech_and_other_campaigns_are_not_held(campaign):
    takes = checked(campaign, audio(1), audio(3)) + checked(make_campaign("other"), audio(1, 0.88))
    run(COPY_SEARCH, *takes)
    assert statuses(*takes) == ["accepted"] * 3


@pytest.mark.parametrize("step", ["index_entries", "find_copies"])
def test_a_take_deleted_during_its_search_leaves_nothing_and_holds_nobody(pair, step):
    first, copy = pair
    run(COPY_SEARCH, copy)
    with before(step, lambda: delete_take(first)):
        run(COPY_SEARCH, first)
    assert statuses(copy) == ["accepted"]
    assert set(RhythmKey.objects.values_list("recording_id", flat=True)) == {copy.pk}
    assert StoredRhythm.objects.get().pk == copy.pk
    assert not Job.objects.filter(kind=COPY_SEARCH).exclude(state="done").exists()


def test_a_match_that_is_deleted_before_the_flag_is_raised_holds_nobody(pair):
    first, copy = pair
    run(COPY_SEARCH, first)
    find_copies = copy_search.find_copies

    def then_delete(*arguments):
        found = find_copies(*arguments)
        assert found
        delete_take(first)
        return found

    with mock.patch.object(copy_search, "find_copies", then_delete):
        run(COPY_SEARCH, copy)
    assert statuses(copy) == ["accepted"]
    assert Job.objects.get(kind=COPY_SEARCH, subject=copy.pk).state == "done"


def test_a_broken_search_shows_and_holds_only_its_owners_pay(campaign, settings, pair):
    first, copy = pair
    earlier = measured(App(campaign).speaker, 10)
    Recording.objects.filter(pk=earlier.pk).update(id=0)
    assert waiting(campaign) == {first.speaker_id, copy.speaker_id}
    path = settings.MEDIA_ROOT / first.working_name
    path.rename(path.with_suffix(".away"))
    run(COPY_SEARCH, *pair)
    assert waiting(campaign) == {first.speaker_id}
    assert scheduling.stuck_fast_checks(campaign).get().subject == first.pk
    elsewhere = make_campaign("other")
    assert not waiting(elsewhere)
    assert not scheduling.stuck_fast_checks(elsewhere)

    path.with_suffix(".away").rename(path)
    queue.retry(scheduling.stuck_fast_checks(campaign))
    run(COPY_SEARCH, first)
    assert statuses(*pair) == ["accepted", "held"]
    assert not waiting(campaign)


def test_the_upgrade_queues_checked_takes_but_no_import(campaign):
    first, copy, imported = checked(campaign, audio(1), audio(1, 0.88), audio(3))
    imported.source = campaign.sources.create(name="Earlier")
    imported.save(update_fields=["source"])
    App(campaign).send(audio(2))
    Job.objects.filter(kind=COPY_SEARCH).delete()
    scheduling.request_copy_searches([imported])
    import_module("collector.checks.migrations.0008_rhythm_index").queue_searches(apps, None)
    assert Job.objects.filter(kind=COPY_SEARCH).count() == 2
    run(COPY_SEARCH, first, copy)
    assert statuses(first, copy) == ["accepted", "held"]


@pytest.fixture
def paid(campaign):
    """A take and its changed copy, with both speakers qualified for pay."""
    set_rates(campaign, required_s=60)
    pair = checked(campaign, audio(1), audio(1, 0.88))
    for each in pair:
        measured(each.speaker, 60)
    return pair


def is_held_as_erased(take):
    flags = Flag.objects.filter(recording=take, name="duplicate", evidence={"reason": "erased"})
    return flags.exists() and statuses(take) == ["held"]


def test_a_changed_resend_of_an_erased_take_is_held_even_at_the_closing(
    campaign, coordinator, paid
):
    first, copy = paid
    run(COPY_SEARCH, first)
    keys = rhythm_index.keys_of(first)
    delete_take(first)
    stored = set(ErasedHash.objects.filter(take__kind="rhythm").values_list("value", flat=True))
    assert (len(stored), stored & set(keys)) == (len(keys), set())
    [other] = checked(campaign, audio(3))
    Embedding.objects.create(recording=copy, model="any", vector=b"")
    set_state(campaign, coordinator, "closed")
    with mock.patch("collector.checks.voices.summarise") as summarise:
        run_jobs(["fast"])
        run_jobs(["slow"])
    summarise.assert_called_once_with(copy.speaker)
    assert is_held_as_erased(copy)
    assert statuses(other) == ["accepted"]
    assert not ErasedTake.objects.exists()


@pytest.mark.parametrize("step", [None, "index_entries", "find_copies"])
def test_a_take_erased_before_its_search_ends_holds_a_copy_searched_already(paid, step):
    first, copy = paid
    run(COPY_SEARCH, copy)
    if step:
        with before(step, lambda: delete_take(first)):
            run(COPY_SEARCH, first)
    else:
        delete_take(first)
    run_jobs(["fast"])
    assert not UnhashedRhythm.objects.exists()
    run(COPY_SEARCH, copy)
    assert is_held_as_erased(copy)


def test_a_take_erased_just_before_its_copy_is_flagged_still_holds_it(paid):
    first, copy = paid
    run(COPY_SEARCH, first)
    with mock.patch.object(
        erased_takes, "matches_rhythm", side_effect=lambda *_: delete_take(first)
    ):
        run(COPY_SEARCH, copy)
    run(COPY_SEARCH, copy)
    assert is_held_as_erased(copy)


def test_an_unsearched_original_is_not_held_for_its_erased_copy(paid):
    first, copy = paid
    run(COPY_SEARCH, copy)
    delete_take(copy)
    run(COPY_SEARCH, first)
    assert ErasedHash.objects.filter(take__kind="rhythm").exists()
    assert statuses(first) == ["accepted"]


def test_an_unsearched_take_that_cannot_be_measured_is_still_erased(settings, paid):
    original = settings.MEDIA_ROOT / paid[0].original_name
    original.write_bytes(b"damaged")
    delete_take(paid[0])
    run_jobs(["fast"])
    assert not original.exists()
    assert [take.kind for take in ErasedTake.objects.all()] == ["fingerprint"]


def test_no_probe_is_hashed_while_the_campaign_has_no_hashes(pair):
    with mock.patch.object(erased_takes, "_hashes") as hashes:
        run(COPY_SEARCH, *pair)
    hashes.assert_not_called()
