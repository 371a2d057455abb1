from datetime import timedelta

import pytest
from django.utils import timezone

from collector.checks.jobs import MATCH_VOICES
from collector.checks.models import Estimate
from collector.checks.scheduling import (
    UNFINISHED_STATES,
    request_copy_searches,
    request_deep_checks,
)
from collector.corpus import unfinished_checks
from collector.corpus.selection import UNFINISHED, Choice, choose
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recordings.decisions import decide
from collector.recordings.models import set_flag
from qc.flags import DEEP_CHECKS
from qc.rules import Finding
from tests.support.factories import make_staff, measured, run_jobs
from tests.support.releases import finished_archive, licensed, make_speaker, make_take


@pytest.mark.parametrize("clock_h", [-1, 1])
def test_a_decision_made_before_a_flag_did_not_review_it(campaign, clock_h):
    take, reviewer = (
        measured(make_speaker(licensed(campaign)), 10),
        make_staff(campaign, "reviewer"),
    )
    campaign.recordings.update(consent=campaign.current_consent())
    decide(campaign, [take], reviewer, "accept")
    set_flag(take.pk, "wrong_language", finding := Finding("wrong_language", False, {}))
    take.flags.update(raised_at=timezone.now() + timedelta(hours=clock_h))
    assert choose(campaign, Choice()).left_out == [("flagged wrong_language and not reviewed", 1)]
    decide(campaign, [take], reviewer, "accept")
    set_flag(take.pk, "wrong_language", finding)  # Found again by a later check.
    assert list(choose(campaign, Choice()).recordings) == [take]


def checked(speaker):
    take = make_take(speaker)
    Estimate.objects.create(recording=take)
    return take


@pytest.mark.parametrize("request_check", [request_deep_checks, request_copy_searches])
@pytest.mark.parametrize("state", UNFINISHED_STATES)
def test_a_take_waits_for_its_checks_unless_told_not_to(campaign, speaker, request_check, state):
    done, waiting = checked(speaker), checked(speaker)
    request_check([waiting])
    Job.objects.update(state=state)
    chosen = choose(campaign, Choice())
    assert (list(chosen.recordings), list(chosen.waiting)) == ([done], [waiting])
    assert (chosen.left_out, list(chosen.unchecked)) == ([(UNFINISHED, 1)], [])
    assert list(choose(campaign, Choice(with_unfinished=True)).unchecked) == [waiting]
    Job.objects.update(state="done")
    assert choose(campaign, Choice()).recordings.count() == 2


def test_a_copy_search_keeps_later_takes_waiting_until_it_meets_an_error(campaign, speaker):
    _earlier, searched, later = (checked(speaker) for _ in range(3))
    request_copy_searches([searched])
    assert set(choose(campaign, Choice()).waiting) == {searched, later}
    Job.objects.update(error="The audio is missing.")
    assert set(choose(campaign, Choice()).waiting) == {searched}


def test_a_speaker_waits_to_be_matched_by_voice(campaign, speaker):
    take, _other = checked(speaker), checked(make_speaker(campaign))
    campaign.speaker_checks.create(speaker=speaker, stage="matching")
    queue.enqueue_next(MATCH_VOICES, campaign.pk)
    assert list(choose(campaign, Choice()).waiting) == [take]


def test_nothing_waits_for_deep_checks_that_are_off_but_it_is_counted(campaign, speaker):
    request_deep_checks([make_take(speaker)])
    campaign.checks_off = list(DEEP_CHECKS)
    request_deep_checks([make_take(speaker)])
    assert choose(campaign, Choice()).unchecked.count() == 2
    campaign.checks_off = []
    chosen = choose(campaign, Choice())
    assert (chosen.waiting.count(), chosen.unchecked.count()) == (1, 1)
    assert unfinished_checks.outlook(campaign).unchecked == 1


def test_an_import_does_not_wait_and_the_datasheet_counts_it(campaign, speaker):
    source = campaign.sources.create(name="Radio", licence="CC BY 4.0")
    request_deep_checks([make_take(speaker, source=source, consent=None)])
    archive = finished_archive(campaign, with_unfinished=False)
    assert "the deep checks of 1 of its recordings" in archive.datasheet


@pytest.mark.parametrize(("answer", "recordings"), [({}, 1), ({"unfinished": "include"}, 3)])
def test_the_page_says_so_before_it_freezes(campaign, speaker, client, answer, recordings):
    client.force_login(make_staff(campaign, "coordinator"))
    url = f"/console/{campaign.slug}/releases/"
    checked(speaker)
    assert "unfinished" not in client.get(url).text
    request_deep_checks([make_take(speaker), make_take(speaker)])
    page = client.get(url).text
    assert "The checks of 2 accepted takes are unfinished" in page
    assert "no finished deep check" not in page
    assert "No worker is running the deep lane" in page
    client.post(url, {"layout": "wav", "form": "whole"} | answer)
    run_jobs()
    release = campaign.releases.get()
    assert (release.recordings, release.unheard) == (recordings, recordings - 1)
