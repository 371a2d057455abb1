from dataclasses import asdict
from unittest.mock import Mock

import pytest

from collector.campaigns import rule_table
from collector.checks import rule_changes
from collector.core.refusals import Refusal
from collector.privacy.deletion import delete_take
from collector.recordings.decisions import decide
from collector.recordings.models import Measurement
from qc.rules import Measurements
from tests.collector.console.posts import submit
from tests.support.factories import App, measured, run_jobs
from tests.support.page_forms import button_on

RULES = "/console/trial/settings/rules/"


@pytest.fixture(autouse=True)
def silence_holds_any_take(campaign):
    campaign.rule_values["min_voiced_if_silent_s"] = 600
    campaign.save()


def take(app, voiced_s, silence):
    recording = measured(app.speaker, voiced_s, holds="mostly_silent" if silence >= 0.75 else None)
    figures = Measurements(voiced_s / (1 - silence), voiced_s, silence, [])
    Measurement.objects.create(recording=recording, figures=asdict(figures))
    return recording


def test_a_change_shows_its_effect_and_does_nothing_until_applied(
    client, campaign, coordinator, app
):
    take(app, 290, 0.2)
    take(app, 20, 0.8)
    url = submit(client, RULES, max_silence_ratio=90).redirect_chain[-1][0]
    run_jobs()
    shown = client.get(url).context["change"].effect
    assert (shown["released"], shown["newly_qualified"], shown["credited_ms"]) == (1, 1, 20_000)
    assert (app.speaker.credited_ms, campaign.audit.count()) == (290_000, 0)

    client.post(url)
    run_jobs()
    assert client.get(url).context["change"].effect == shown
    assert app.speaker.qualified_at
    assert campaign.audit.get().summary.endswith("when its silence reaches: 75% → 90%")


def test_a_stricter_rule_spares_earned_pay_and_decisions(campaign, coordinator, app):
    short = App(campaign)
    take(app, 300, 0.6)
    take(short, 10, 0.6)
    decide(campaign, [take(short, 7, 0.6)], coordinator, "accept")
    for expected in [(1, 1), (0, 1)]:
        effect = rule_changes.apply(campaign, {"max_silence_ratio": 0.5}, coordinator)
        assert (effect.held, effect.spared) == expected
        assert (app.speaker.credited_ms, short.speaker.credited_ms) == (300_000, 7000)


def test_a_preview_made_under_other_rules_is_not_applied(client, campaign, coordinator, app):
    take(app, 10, 0.2)
    url = submit(client, RULES, min_voiced_s=20).redirect_chain[-1][0]
    run_jobs()
    rule_changes.apply(campaign, {"min_snr_db": 3}, coordinator)
    refused = client.post(url, follow=True).text
    assert "was shown. Note a take as noisy" in refused
    assert "by less than: now 3 decibels" in refused
    run_jobs()
    assert app.speaker.credited_ms == 10_000

    client.post(url)
    run_jobs()
    campaign.refresh_from_db()
    assert (app.speaker.credited_ms, campaign.rules.min_snr_db) == (0, 3)


def test_a_preview_made_before_more_takes_came_is_shown_again(client, campaign, coordinator, app):
    take(app, 10, 0.2)
    url = submit(client, RULES, min_voiced_s=20).redirect_chain[-1][0]
    run_jobs()
    first_tab, second_tab = (button_on(client.get(url), "Apply") for _ in range(2))
    take(app, 15, 0.2)
    first_tab.press(client)
    run_jobs()
    page = client.get(url)
    assert "Nothing was applied" in page.text
    assert page.context["counts"][0] == ("Accepted takes that become held", 1, 2)

    assert "become held: now 2, was 1." in second_tab.press(client).text
    run_jobs()
    assert (app.speaker.credited_ms, campaign.audit.count()) == (25_000, 0)

    take(app, 30, 0.2)  # The change does nothing to this one.
    button_on(page, "Apply").press(client)
    run_jobs()
    assert "Applied. What it did" in second_tab.press(client, follow=True).text
    assert (app.speaker.credited_ms, campaign.audit.count()) == (30_000, 1)


def test_a_change_that_was_interrupted_is_finished(client, campaign, coordinator, app):
    take(app, 10, 0.2)
    url = submit(client, RULES, min_voiced_s=20).redirect_chain[-1][0]
    run_jobs()
    client.post(url)
    take(app, 15, 0.2)
    campaign.rule_values["min_voiced_s"] = 20
    campaign.save()
    run_jobs()
    assert app.speaker.credited_ms == 0


@pytest.mark.parametrize("value", ["nan", "0.75", "", "inf"])
def test_a_senseless_threshold_is_refused(client, campaign, coordinator, value):
    assert submit(client, RULES, max_silence_ratio=value).context["form"].errors


def test_a_stricter_rule_spares_pay_that_outlived_a_deleted_take(campaign, coordinator, app):
    take(app, 280, 0.6)
    delete_take(take(app, 30, 0.1))
    assert (app.speaker.qualified_at, app.speaker.kept_ms) == (None, 310_000)
    assert rule_changes.apply(campaign, {"max_silence_ratio": 0.5}, coordinator).spared == 1


def test_takes_that_an_earlier_version_held_for_silence_are_credited(campaign, coordinator, app):
    takes = hesitant, brief, rejected, late = [take(app, seconds, 0.8) for seconds in (3, 2, 5, 7)]
    decide(campaign, [rejected], coordinator, "reject", "reading")
    late.flags.create(name="late", holds=True)
    lease = Mock(job=Mock(subject=campaign.pk))
    rule_changes.release_silent_takes(lease)
    assert app.speaker.credited_ms == 0

    del campaign.rule_values["min_voiced_if_silent_s"]
    campaign.save()
    for _ in range(2):
        rule_changes.release_silent_takes(lease)
        statuses = [campaign.recordings.get(pk=each.pk).status for each in takes]
        assert statuses == ["accepted", "held", "rejected", "held"]
        assert (hesitant.flags.get().holds, brief.flags.get().holds) == (False, True)
        assert app.speaker.credited_ms == 3000
        assert campaign.audit.filter(summary__contains="no longer held: 3").count() == 1


def test_the_page_speaks_in_plain_units_and_an_untouched_save_changes_nothing(
    client, campaign, coordinator
):
    page = client.get(RULES)
    shown = page.context["form"].initial
    assert (shown["max_clipped_ratio"], shown["max_bytes"], shown["min_speech_db"]) == (
        0.2,
        150,
        42,
    )
    assert not any(word in page.text for word in ("dBFS", "0.002", "150000000", "bytes)"))
    submit(client, RULES)
    assert not campaign.audit.exists()

    submit(client, RULES, max_clipped_ratio=0.7, max_bytes=20.5, min_speech_db=50)
    campaign.refresh_from_db()
    rules = campaign.rules
    assert (rules.max_clipped_ratio, rules.max_bytes, rules.min_speech_db) == (0.007, 20.5e6, -50)
    assert "Largest take: 150 MB → 20.5 MB" in campaign.audit.get().summary


def test_a_programs_change_of_rules_applies_once(campaign, app):
    take(app, 10, 0.2)
    assert not rule_changes.change_rules(campaign, None, rule_table.current(campaign))
    assert app.speaker.credited_ms == 10_000

    for moves in (True, False):
        assert rule_changes.change_rules(campaign, None, {"min_voiced_s": 20}) is moves
        run_jobs()
        assert (app.speaker.credited_ms, campaign.audit.count()) == (0, 1)
    assert rule_changes.change_rules(campaign, None, {"max_duration_s": 300})  # It touches no take.


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"min_voiced": 2}, "no rule “min_voiced”"),
        ({"max_silence_ratio": 75}, "from 0.1 to 1"),
        ({"min_voiced_s": True}, "must be a number"),
        ({"min_snr_db": float("nan")}, "must be a number"),
    ],
)
def test_a_program_is_told_what_is_wrong_with_a_rule(campaign, wanted, cause):
    with pytest.raises(Refusal, match=cause):
        rule_changes.change_rules(campaign, None, wanted)
