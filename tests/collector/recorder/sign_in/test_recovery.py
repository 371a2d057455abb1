import math

import pytest
from django.test import RequestFactory
from rest_framework.test import APIClient

from accounts import codes
from collector.campaigns.models import RecoveryCode
from collector.core.limits import rates
from tests.support.factories import App, make_staff


def new_code(app):
    made = app.client.post("/api/v1/recovery-code")
    assert made.status_code == 201
    return made.json()["code"]


def recover(code):
    return APIClient().post("/api/v1/recover", {"code": code}, format="json")


def test_a_code_reaches_its_own_speakers_from_another_phone(campaign, app):
    stranger, code = App(campaign), new_code(app)
    token = recover(f" {code.lower().replace('-', ' – ')}\n").json()["token"]

    phone = APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")
    assert phone.get(f"{app.url}/progress").status_code == 200
    assert phone.get(f"{stranger.url}/progress").status_code == 404
    assert len(codes.normalise(code)) * math.log2(len(codes.ALPHABET)) >= 55
    assert codes.normalise(code) not in str(list(RecoveryCode.objects.values()))


def test_a_new_code_replaces_the_old(app):
    old, new = new_code(app), new_code(app)
    assert (recover(old).status_code, recover(old).json()["code"]) == (400, "wrong_code")
    assert [recover(new).status_code for _ in range(2)] == [200, 200]


def test_an_account_gets_no_code(campaign):
    browser = APIClient()
    browser.force_login(make_staff(campaign, "coordinator"))
    assert browser.post("/api/v1/recovery-code").json()["code"] == "not_a_guest"


def test_guessing_stops(app):
    code, address = new_code(app), rates.address_of(RequestFactory().get("/"))
    rates.WRONG_CODES.record(address, rates.WRONG_CODES.amount - 1)
    assert [recover(guess).status_code for guess in ("--", code)] == [400, 429]


@pytest.mark.parametrize("typed", ["ab23-cd45", "AB २३ CD ४५", "ab২৩.cd৪৫", "ＡＢ２３ＣＤ４５"])
def test_codes_are_read_however_a_keyboard_writes_them(typed):
    assert codes.grouped(codes.normalise(typed)) == "AB23-CD45"
