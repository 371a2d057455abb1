import math

import pytest
from django.test import RequestFactory
from rest_framework.test import APIClient

from accounts import codes
from collector.campaigns.models import RecoveryCode
from collector.core.limits import rates
from collector.recorder.sign_in.adoption import Answer, adopt, offers
from collector.recordings.merges import merge
from tests.support.clips import speech
from tests.support.factories import App, make_staff


def new_code(app):
    made = app.client.post(f"{app.url}/recovery-code")
    assert made.status_code == 201
    return made.json()["code"]


def recover(code, **fields):
    return APIClient().post("/api/v1/recover", {"code": code, **fields}, format="json")


def other_phone(code, **fields):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {recover(code, **fields).json()['token']}")


def names_on(phone):
    return [one["name"] for one in phone.get("/api/v1/campaigns/trial/speakers").json()]


@pytest.fixture
def sibling(campaign, app):
    """Someone on the same phone as `app`."""
    return App(campaign, APIClient(HTTP_AUTHORIZATION=f"Bearer {app.token}"), name="Sibling")


def test_a_code_reaches_its_own_speaker_from_another_phone(campaign, app):
    stranger, code = App(campaign), new_code(app)
    token = recover(f" {code.lower().replace('-', ' – ')}\n").json()["token"]

    phone = APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")
    assert phone.get(f"{app.url}/progress").status_code == 200
    assert phone.get(f"{stranger.url}/progress").status_code == 404
    assert len(codes.normalise(code)) * math.log2(len(codes.ALPHABET)) >= 55
    assert codes.normalise(code) not in str(list(RecoveryCode.objects.values()))


def test_a_code_opens_nobody_else_of_a_shared_phone_and_replaces_only_its_own(app, sibling):
    first = new_code(app)
    phone = other_phone(new_code(sibling))
    assert names_on(phone) == ["Sibling"]
    assert phone.get(f"{app.url}/recordings").status_code == 404
    assert names_on(other_phone(first)) == ["Test Speaker"]


def test_who_joins_on_one_phone_does_not_appear_on_the_other(campaign, app):
    App(campaign, phone := other_phone(new_code(app)), name="Later")
    assert (names_on(phone), names_on(app.client)) == (["Test Speaker", "Later"], ["Test Speaker"])


def test_a_code_adds_its_speaker_to_a_phone_and_then_to_their_account(campaign, app):
    visitor, account = App(campaign, name="Visitor"), make_staff(campaign, "reviewer")
    assert names_on(other_phone(new_code(visitor), guest_token=app.token)) == names_on(app.client)
    guest = app.speaker.user
    assert [offer.speaker for offer in offers(guest, account)] == [app.speaker, visitor.speaker]
    adopt(guest, account, [Answer(visitor.speaker.uuid, "me")])
    assert list(account.speakers.all()) == [visitor.speaker]
    # Their first phone is signed out, but for the take that waits there.
    assert names_on(visitor.client) == []
    assert visitor.put(speech(1), campaign.pool.first().stimulus_id).status_code == 201


def test_without_a_speakers_id_there_is_a_code_only_for_a_guests_one_speaker(campaign, app):
    assert names_on(other_phone(app.client.post("/api/v1/recovery-code").json()["code"]))
    App(campaign, app.client)
    refused = app.client.post("/api/v1/recovery-code")
    assert (refused.status_code, refused.json()["code"]) == (409, "which_speaker")


def test_a_code_brings_the_speakers_that_are_merged_on_its_phone_only(campaign, app, sibling):
    merge(sibling.speaker, app.speaker)
    merge(App(campaign, name="Elsewhere").speaker, app.speaker)
    assert names_on(other_phone(new_code(app))) == ["Test Speaker", "Sibling"]


def test_ending_a_code_signs_out_every_other_phone(app, sibling):
    code = new_code(sibling)
    kept, lent = other_phone(code), other_phone(code)
    for _ in range(2):
        assert kept.delete(f"{sibling.url}/recovery-code").status_code == 204
    assert recover(code).status_code == 400
    assert [names_on(one) for one in (kept, lent, app.client)] == [
        ["Sibling"],
        [],
        ["Test Speaker"],
    ]
    assert sibling.client.get(f"{sibling.url}/pay").status_code == 404
    assert sibling.put(speech(1), app.speaker.campaign.pool.first().stimulus_id).status_code == 201


def test_an_account_ends_an_old_code_of_its_speaker(campaign, app):
    code, account = new_code(app), make_staff(campaign, "reviewer")
    adopt(app.speaker.user, account, [Answer(app.speaker.uuid, "someone_else")])
    browser = APIClient()
    browser.force_login(account)
    assert browser.delete(f"{app.url}/recovery-code").status_code == 204
    assert (recover(code).status_code, names_on(app.client)) == (400, [])
    assert names_on(browser) == ["Test Speaker"]


def test_a_speaker_signs_out_alone_and_their_code_brings_them_back(app, sibling):
    code = new_code(sibling)
    for _ in range(2):
        assert sibling.client.delete(f"{sibling.url}/session").status_code == 204
        assert names_on(sibling.client) == ["Test Speaker"]
        recover(code, guest_token=app.token)
        assert names_on(app.client) == ["Test Speaker", "Sibling"]


@pytest.mark.parametrize("whose", ["me", "someone_else"])
def test_a_new_password_ends_the_code_and_what_it_opened(campaign, app, whose):
    code, account = new_code(app), make_staff(campaign, "reviewer")
    phone = other_phone(code)
    adopt(app.speaker.user, account, [Answer(app.speaker.uuid, whose)])
    for method in (app.client.post, app.client.delete):
        assert method(f"{app.url}/recovery-code").json()["code"] == "not_a_guest"
    account.set_password("another long password")
    account.save()
    assert recover(code).status_code == 400
    assert names_on(phone) == names_on(app.client) == []
    assert app.put(speech(1), campaign.pool.first().stimulus_id).status_code == 404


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
