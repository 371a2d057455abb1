from collections import namedtuple
from unittest import mock

import numpy as np
import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from collector.core.limits import rates
from collector.core.limits.models import Usage
from collector.jobs.sweep import sweep
from collector.recordings.models import Recording
from tests.support.clips import wav
from tests.support.factories import PROFILE, App, make_team, run_jobs


def join(address="127.0.0.1", **changes):
    url = "/api/v1/campaigns/trial/speakers"
    return APIClient(REMOTE_ADDR=address).post(url, PROFILE | changes, format="json")


@pytest.mark.long
def test_a_lecture_hall_joins_and_a_flood_does_not(campaign):
    team = make_team(campaign)
    for number in range(300):
        if number % 3 == 0:
            assert join(invite="a typo").status_code == 400
        assert join(invite=team.code).status_code == 201
    Usage.objects.filter(key__startswith="joins-minute").update(used=600)
    refused = join()
    assert (refused.status_code, "Try again in 1 min" in refused.json()["detail"]) == (429, True)
    assert 0 < int(refused["Retry-After"]) <= 61
    assert join("127.0.0.2").status_code == 201
    Usage.objects.update(expires_at=timezone.now())
    assert join().status_code == 201


@pytest.mark.long
def test_guessing_codes_stops_and_tells_nothing(campaign):
    team = make_team(campaign)
    answers = [join(invite=f"GUESS{number}").status_code for number in range(302)]
    assert answers == [400] * 300 + [429] * 2
    assert join(invite=team.code).status_code == 429


def test_new_speakers_do_not_renew_an_addresses_allowance(app, campaign):
    first = app.send(b"first")
    Usage.objects.filter(key__startswith="address").update(used=rates.BYTES_AN_ADDRESS.amount)
    assert App(campaign).put(b"more").status_code == 429
    assert app.put(b"first", first.stimulus_id, first.uuid).status_code == 200


def test_the_working_copy_is_charged_too_and_the_address_is_forgotten(app, vad):
    app.send(wav(np.zeros(8000 * 60), rate=8000))
    run_jobs()
    assert Usage.objects.get(key__startswith="address").used > 3 * 8000 * 60 * 2
    assert Recording.objects.get().sender == ""


def test_takes_wait_on_the_phone_before_the_disk_is_full(app):
    with mock.patch("shutil.disk_usage", return_value=namedtuple("Disk", "free")(10**6)):
        response = app.put(b"audio")
    assert (response.status_code, "nearly full" in response.json()["detail"]) == (503, True)


def test_a_period_that_has_ended_starts_anew_and_is_dropped_within_a_day(campaign):
    for speaker in (1, 2):
        rates.charge_bytes(speaker, "hall", 10)
    ends = Usage.objects.get(key="address-bytes:hall").expires_at
    Usage.objects.filter(key__startswith="speaker").update(expires_at=timezone.now())
    rates.charge_bytes(1, "hall", 5)
    sweep()
    run_jobs()
    assert dict(Usage.objects.filter(key__contains="bytes").values_list("key", "used")) == {
        "speaker-bytes:1": 5,
        "address-bytes:hall": 25,
    }
    assert Usage.objects.get(key="address-bytes:hall").expires_at == ends
