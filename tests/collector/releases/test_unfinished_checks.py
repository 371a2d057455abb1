from collector.checks.scheduling import request_deep_checks
from collector.corpus.selection import Choice, choose
from collector.recordings.decisions import decide
from tests.support.factories import make_staff, measured
from tests.support.releases import finished_archive, licensed, make_speaker, make_take


def test_a_decision_made_before_a_flag_did_not_review_it(campaign):
    take, reviewer = (
        measured(make_speaker(licensed(campaign)), 10),
        make_staff(campaign, "reviewer"),
    )
    campaign.recordings.update(consent=campaign.current_consent())
    decide(campaign, [take], reviewer, "accept")
    take.flags.create(name="wrong_language", holds=False)
    assert choose(campaign, Choice()).left_out == [("flagged wrong_language and not reviewed", 1)]
    decide(campaign, [take], reviewer, "accept")
    assert list(choose(campaign, Choice()).recordings) == [take]


def test_the_datasheet_counts_takes_whose_deep_checks_were_unfinished(campaign):
    speaker = make_speaker(licensed(campaign))
    make_take(speaker)
    request_deep_checks([make_take(speaker)])
    assert "the deep checks of 1 of its recordings" in finished_archive(campaign).datasheet
