from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.models import User
from collector.campaigns.models import Consent
from collector.jobs.models import Job
from collector.jobs.sweep import sweep
from collector.payouts.models import Details
from collector.privacy.retention import months_before
from tests.collector.jobs.clocks import Clock
from tests.support.factories import App, measured, run_jobs
from tests.support.pay import give_details, pay


def agreed_months_ago(app, months):
    given_at = months_before(timezone.now(), months) - timedelta(days=1)
    Consent.objects.filter(speaker=app.speaker).update(given_at=given_at)


def next_day():
    Job.objects.filter(kind="purge_expired").update(version=1)
    sweep()
    run_jobs()


def test_the_sweep_starts_one_purge_a_day(campaign):
    sweep()
    run_jobs()
    sweep()
    assert Job.objects.get(kind="purge_expired").state == "done"


def test_details_go_when_the_period_ends_and_the_corpus_stays(campaign):
    signed_in = APIClient()
    signed_in.force_authenticate(User.objects.create_user("speaker@example.org"))
    old, recent, renewed = App(campaign, signed_in), App(campaign), App(campaign)
    take = measured(old.speaker, 100)
    give_details(old.speaker)
    for app, months in ((old, 60), (recent, 59), (renewed, 60)):
        agreed_months_ago(app, months)
    renewed.speaker.consents.create(version=campaign.consent_versions.create(version=2, text="."))
    next_day()
    purged = old.speaker
    assert (purged.name, purged.birth_month, purged.user) == ("", None, None)
    assert (purged.birth_year, purged.gender, purged.recordings.get()) == (2000, "female", take)
    assert not User.objects.filter(email="speaker@example.org").exists()
    assert not Details.objects.exists()
    assert recent.speaker.name == renewed.speaker.name == "Test Speaker"


def test_someone_who_is_owed_is_purged_only_once_paid(app, campaign, coordinator):
    measured(app.speaker, 300)
    give_details(app.speaker)
    agreed_months_ago(app, 60)
    next_day()
    assert app.speaker.name
    pay(campaign, coordinator)
    next_day()
    assert (app.speaker.name, Details.objects.get().number) == ("", "")
    assert app.post("withdrawal").status_code == 200


def daily_run_at(clock, **ahead):
    clock.set(**ahead)
    sweep()
    run_jobs()


def test_a_clock_that_jumps_years_ahead_and_comes_back_erases_nothing(app, monkeypatch):
    clock = Clock(monkeypatch)
    give_details(app.speaker)
    # On the very first run, on both sides of a midnight, and again on later days.
    for days in (2200, 2201, 0, 1, 2200, 2, 3, 4, 2300, 2301, 5):
        daily_run_at(clock, days=days)
        assert Job.objects.get(kind="purge_expired").state == "done"
    assert (app.speaker.name, Details.objects.get().holder) == ("Test Speaker", "Sample holder")


def test_years_that_really_passed_count_on_the_third_day(app, monkeypatch):
    clock, names = Clock(monkeypatch), []
    for days in (0, 2200, 2201, 2202):
        daily_run_at(clock, days=days)
        names.append(app.speaker.name)
    assert names == ["Test Speaker"] * 3 + [""]


def test_many_runs_in_one_day_are_one_reading_of_the_clock(app, monkeypatch):
    clock = Clock(monkeypatch)
    for hours in range(5):
        clock.set(days=2200, hours=hours)
        next_day()
    assert app.speaker.name


def test_a_consent_dated_by_a_clock_that_had_gone_back_has_not_expired(app, campaign):
    later = App(campaign)
    agreed_months_ago(later, 600)
    next_day()
    assert later.speaker.name


@pytest.mark.parametrize(("months", "date"), [(1, (2024, 2, 29)), (15, (2022, 12, 31))])
def test_months_are_the_calendars(months, date):
    assert months_before(datetime(2024, 3, 31, tzinfo=UTC), months) == datetime(*date, tzinfo=UTC)
