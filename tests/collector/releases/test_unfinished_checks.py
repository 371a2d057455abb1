from datetime import timedelta

import pytest
from django.utils import timezone

from collector.checks.scheduling import request_deep_checks
from collector.corpus.selection import Choice, choose
from collector.recordings.decisions import decide
from collector.recordings.models import set_flag
from qc.rules import Finding
from tests.support.factories import make_staff, measured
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


def test_the_datasheet_counts_takes_whose_deep_checks_were_unfinished(campaign):
    speaker = make_speaker(licensed(campaign))
    make_take(speaker)
    request_deep_checks([make_take(speaker)])
    assert "the deep checks of 1 of its recordings" in finished_archive(campaign).datasheet
