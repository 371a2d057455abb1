import pytest
from rest_framework.test import APIClient

from accounts import tokens
from collector.core.refusals import Refusal
from collector.recorder.sign_in.adoption import Answer, adopt, offers
from collector.recordings.merges import merge
from tests.support.clips import speech
from tests.support.factories import PASSWORD, App, make_campaign, make_staff, measured
from tests.support.pay import give_details, set_rates, waits_for


@pytest.fixture
def account(campaign):
    return make_staff(campaign, "coordinator")


def speaker_of(user, campaign, name):
    return App(campaign, APIClient(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(user)}"), name=name)


def sign_in(client, guest, account):
    client.force_login(guest)
    fields = {"login": account.email, "password": PASSWORD, "next": "/c/trial/"}
    return client.post("/accounts/login/", fields).url


def test_each_speaker_of_a_shared_phone_goes_where_the_person_says(client, campaign, app, account):
    guest = app.speaker.user
    sibling, stranger = (speaker_of(guest, campaign, name) for name in ("Second", "Third"))
    measured(app.speaker, 10)
    question = sign_in(client, guest, account)
    page = client.get(question).text
    assert all(words in page for words in ("Second", "Third", "Trial", "1 recording<"))
    assert " checked" not in page

    assert "Choose one." in client.post(question, {app.id: "me"}).text
    assert account.speakers.count() == 0

    answers = {sibling.id: "not_mine", app.id: "me", stranger.id: "not_mine"}
    assert client.post(question, answers).url == "/c/trial/"
    assert list(account.speakers.all()) == [app.speaker]
    assert stranger.speaker.user == sibling.speaker.user == guest


def test_with_several_speakers_in_the_account_it_asks_which(client, campaign, app, account):
    first, second = (speaker_of(account, campaign, name) for name in ("First", "Second"))
    with pytest.raises(Refusal, match="which speaker"):
        adopt(app.speaker.user, account, [Answer(app.speaker.uuid, "me")])
    assert app.speaker.user.is_guest

    question = sign_in(client, app.speaker.user, account)
    assert f'value="me:{first.id}"' in client.get(question).text
    client.post(question, {app.id: f"me:{second.id}"})
    assert app.speaker.merged_into == second.speaker


def test_saying_me_does_not_send_a_guests_pay_to_the_accounts_details(campaign, app, account):
    set_rates(campaign)
    own = speaker_of(account, campaign, "First").speaker
    measured(app.speaker, 300)
    for speaker in (own, app.speaker):
        give_details(speaker)
    adopt(app.speaker.user, account, [Answer(app.speaker.uuid, "me")])
    assert waits_for(own) == ["displaced"]


def test_the_old_token_still_uploads_and_gains_nothing(client, campaign, app, account):
    own, guest = speaker_of(account, campaign, "First"), app.speaker.user
    earlier = own.send(speech(2))
    adopt(guest, account, [Answer(app.speaker.uuid, "me")])

    assert app.send(speech(1)).speaker == app.speaker
    assert own.get("progress")["recordings"] == 2
    assert app.client.get(f"{own.url}/progress").status_code == 404
    assert app.client.get(f"{app.url}/recordings/{earlier.uuid}").status_code == 404
    assert app.client.post("/api/v1/session").status_code == 204
    assert app.client.get("/console/").status_code == 302


def test_me_twice_is_one_person_in_each_campaign(campaign, app, account):
    guest = app.speaker.user
    again = speaker_of(guest, campaign, "Again")
    elsewhere = speaker_of(guest, make_campaign("other"), "Elsewhere")
    adopt(guest, account, [Answer(one.speaker.uuid, "me") for one in (app, again, elsewhere)])
    assert (again.speaker.merged_into, elsewhere.speaker.merged_into) == (app.speaker, None)
    assert account.speakers.count() == 3


def test_speakers_that_are_already_one_person_move_together(campaign, app, account):
    guest = app.speaker.user
    again = speaker_of(guest, campaign, "Again")
    measured(again.speaker, 10)
    merge(again.speaker, app.speaker)
    assert [(offer.speaker, offer.takes) for offer in offers(guest, account)] == [(app.speaker, 1)]
    adopt(guest, account, [Answer(app.speaker.uuid, "someone_else")])
    assert again.speaker.user == account
