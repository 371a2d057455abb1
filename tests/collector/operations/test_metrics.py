"""Request counts need real processes: test_deploy_running.py has them."""

from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from collector.jobs import heartbeats
from collector.jobs.models import Job
from tests.support.factories import App, make_campaign, measured

TOKEN = "a-token-for-prometheus"


@pytest.fixture
def scrape(client, db, settings, tmp_path, monkeypatch):
    settings.METRICS_TOKEN = TOKEN
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", str(tmp_path))

    def figures():
        text = client.get("/metrics", HTTP_AUTHORIZATION=f"Bearer {TOKEN}").text
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        return {" ".join([s.name, *s.labels.values()]): s.value for s in samples}

    return figures


def test_with_no_token_set_there_are_no_metrics(client, db):
    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer ").status_code == 404


@pytest.mark.parametrize("sent", ["", "Bearer ", TOKEN, f"Bearer {TOKEN}x", "Bearer é"])
def test_only_the_token_opens_them(client, scrape, sent):
    refused = client.get("/metrics", HTTP_AUTHORIZATION=sent)
    assert (refused.status_code, refused.content) == (401, b"")


def test_they_show_the_queue_the_workers_and_the_recordings(scrape, app, django_assert_num_queries):
    for speaker in (app.speaker, App(make_campaign("other")).speaker):
        measured(speaker, 20)
    Job.objects.all().delete()
    now, hour = timezone.now(), timedelta(hours=1)
    jobs = [
        {"due_at": now - hour},
        {"due_at": now},
        {"due_at": now + hour, "error": "Storage is out of reach."},
        {"due_at": now - 2 * hour, "state": "done"},
        {"due_at": now - 2 * hour, "state": "failed", "lane": "deep"},
        {"state": "running", "lane": "slow"},
    ]
    Job.objects.bulk_create(Job(kind="any", subject=n, **job) for n, job in enumerate(jobs))
    heartbeats.report({"a": "fast", "b": "fast"})
    with django_assert_num_queries(3):
        figures = scrape()
    assert {name: value for name, value in figures.items() if value} == {
        "batao_database_up": 1,
        "batao_jobs_due fast": 2,
        "batao_jobs_retrying fast": 1,
        "batao_jobs_failed deep": 1,
        "batao_jobs_running slow": 1,
        "batao_oldest_job_seconds fast": pytest.approx(3600, abs=60),
        "batao_workers fast": 2,
        "batao_recordings accepted": 2,
    }
    assert figures["batao_workers deep"] == figures["batao_recordings held"] == 0


def test_they_answer_while_the_database_is_down(scrape):
    def down(*_):
        raise OperationalError

    with connection.execute_wrapper(down):
        assert scrape() == {"batao_database_up": 0}
