import uuid

import pytest
from rest_framework.test import APIClient

from accounts import tokens
from accounts.models import User
from collector.campaigns import access
from collector.payouts import payees
from collector.recorder.sign_in.adoption import Answer, adopt
from tests.support.clips import speech
from tests.support.factories import PASSWORD, PROFILE, App, make_campaign, make_staff, make_team


def check(browser, *apps, in_account=False):
    known = [{"id": app.id, "token": app.token, "in_account": in_account} for app in apps]
    answer = browser.post("/api/v1/phone", {"speakers": known}, format="json")
    assert answer.status_code == 200, answer.json()
    return answer.json()


def names(answer):
    return [one["speaker"]["name"] for one in answer["speakers"]]


def holding(token):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")


def reaches(client, app):
    return client.get(f"{app.url}/progress").status_code == 200


@pytest.fixture
def account(db):
    return User.objects.create_user("owner@example.org", PASSWORD)


@pytest.fixture
def owner(campaign, account):
    return App(campaign, holding(tokens.issue(account)), name="Owner")


def signed_in(account):
    browser = APIClient()
    browser.force_login(account)
    return browser


def test_a_stranger_is_nobody_and_leaves_no_row(db):
    assert check(APIClient()) == {"account": None, "speakers": [], "withdrawn": []}
    assert not User.objects.exists()


def test_the_token_and_the_cookie_bring_each_other_back(app):
    browser = APIClient()
    assert check(browser, app)["speakers"][0]["token"] == app.token
    [again] = check(browser)["speakers"]
    assert reaches(holding(again["token"]), app)
    assert User.objects.count() == 1


def test_signing_a_phone_out_revokes_the_tokens_that_it_has_lost_too(app):
    browser = APIClient()
    check(browser, app)
    assert [browser.delete("/api/v1/phone").status_code for _ in range(2)] == [204, 204]
    assert not reaches(app.client, app)
    assert check(browser)["speakers"] == []


def test_two_guests_of_one_phone_become_one(campaign, app):
    other, browser = App(campaign, name="Other"), APIClient()
    browser.force_login(app.speaker.user)
    assert names(check(browser, other)) == names(check(browser)) == ["Test Speaker", "Other"]
    other.client.delete(f"{app.url}/session")
    assert not reaches(app.client, app)  # Nor with a token that the phone had lost.


def test_a_guest_whom_an_old_code_shared_is_parted_from_their_other_phone(campaign, app):
    elsewhere = holding(tokens.issue(app.speaker.user))
    User.objects.update(on_several_phones=True)
    check(APIClient(), app)
    later = App(campaign, holding(app.token))
    assert [reaches(one, later) for one in (app.client, elsewhere)] == [True, False]
    assert [reaches(one, app) for one in (app.client, elsewhere)] == [True, True]


@pytest.mark.parametrize("way", ["page", "api", "cookie lost"])
def test_once_an_account_is_out_its_token_only_sends_what_waited(campaign, account, owner, way):
    browser, stimulus = signed_in(account), owner.offered()[0]
    earlier = owner.send(speech(2))
    assert names(check(browser, owner, in_account=True)) == ["Owner"]
    if way == "page":
        assert browser.post("/accounts/logout/").cookies["batao_checked"]["max-age"] == 0
    elif way == "api":
        browser.delete("/api/v1/session")
    else:
        assert names(check(APIClient(), owner, in_account=True)) == []

    for path in ("progress", "pay", "data", "recordings", f"recordings/{earlier.uuid}/audio"):
        assert owner.client.get(f"{owner.url}/{path}").status_code == 404
    take = uuid.uuid4()
    assert owner.put(speech(1), stimulus, take).status_code == 201
    assert owner.client.delete(f"{owner.url}/recordings/{take}").status_code == 204
    assert names(check(APIClient(), owner)) == []


def test_a_guest_stays_when_the_account_beside_them_signs_out(account, owner, app):
    browser = signed_in(account)
    assert names(check(browser, app)) == ["Test Speaker", "Owner"]
    assert names(check(signed_in(account))) == ["Owner"]
    browser.post("/accounts/logout/")
    assert names(check(browser)) == ["Test Speaker"]


def test_a_guests_old_way_to_an_accounts_speaker_does_not_put_them_back(owner, app):
    access.grant(app.speaker.user, [owner.speaker])
    assert names(check(APIClient(), app)) == ["Test Speaker"]
    assert not reaches(app.client, owner)


def test_a_key_that_is_sent_again_opens_only_its_speaker(campaign, app):
    url, body = "/api/v1/campaigns/trial/speakers", PROFILE | {"key": "k" * 16}
    app.client.post(url, body, format="json")
    again = APIClient().post(url, body, format="json").json()
    assert [one["id"] for one in holding(again["token"]).get(url).json()] == [again["id"]]


def test_erasing_everything_removes_the_account_and_signs_its_phones_out(account, owner):
    browser = signed_in(account)
    assert owner.post("withdrawal").status_code == 200
    assert not User.objects.exists()
    assert check(browser, owner) == {"account": None, "speakers": [], "withdrawn": [owner.id]}


@pytest.mark.parametrize("holds", ["a speaker", "a role", "a team"])
def test_an_account_that_holds_something_else_stays(campaign, account, owner, holds):
    if holds == "a speaker":
        App(make_campaign("other"), holding(owner.token))
    elif holds == "a role":
        campaign.roles.create(user=account, kind="reviewer")
    else:
        make_team(campaign, volunteer=account)
    owner.post("withdrawal")
    assert User.objects.filter(email=account.email).exists()


def test_a_coordinators_withdrawal_removes_the_guests_of_every_phone(campaign, app):
    code = access.new_code(app.speaker)
    APIClient().post("/api/v1/recover", {"code": code}, format="json")
    staff = make_staff(campaign, "coordinator")
    signed_in(staff).post(f"/api/v1/campaigns/trial/speakers/{app.id}/withdrawal")
    assert list(User.objects.all()) == [staff]
    assert access.opened_by(code) == []


@pytest.mark.parametrize("opened", ["before", "after"])
def test_a_sent_link_closes_when_a_guest_beside_an_account_signs_out(account, app, opened):
    browser, link = signed_in(account), payees.pay_path(app.speaker)
    if opened == "after":
        check(browser, app)
    assert browser.get(link).status_code == 200
    check(browser, app)
    browser.delete(f"{app.url}/session", HTTP_AUTHORIZATION=f"Bearer {app.token}")
    assert browser.get(link).status_code == 404


def test_a_guests_link_stays_open_when_an_account_signs_in_beside_them(account, app):
    browser, link = APIClient(), payees.pay_path(app.speaker)
    check(browser, app)
    assert browser.get(link).status_code == 200
    browser.post("/accounts/login/", {"login": account.email, "password": PASSWORD})
    assert check(browser, app)["account"]
    assert browser.get(link).status_code == 200


def test_this_is_me_signs_out_the_other_phone_of_an_old_shared_guest(account, app):
    User.objects.filter(is_guest=True).update(on_several_phones=True)
    adopt(app.speaker.user, account, [Answer(app.speaker.uuid, "me")])
    assert names(check(APIClient(), app)) == []
