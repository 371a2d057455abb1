import re

import pytest
from click.testing import CliRunner
from rest_framework.test import APIClient

from accounts.models import Token, User
from collector.cli.main import main
from tests.support.factories import PASSWORD, make_staff
from tests.support.signed_in import API, signed_in

PAGE = "/api-tokens/"


@pytest.fixture
def coordinator(campaign):
    return signed_in(make_staff(campaign, "coordinator"))


def make(client, name="nightly"):
    return re.search(r'id="secret">(.+?)<', client.post(PAGE, {"name": name}).text)[1]


def status_with(secret, path=f"{API}/roles"):
    return APIClient().get(path, HTTP_AUTHORIZATION=f"Bearer {secret}").status_code


def test_a_token_is_shown_once_and_works_until_it_is_revoked(coordinator):
    secret, other = make(coordinator), make(coordinator, "another")
    page = coordinator.get(PAGE).text
    assert secret not in page + str(list(Token.objects.values()))
    assert "Last used" not in page
    assert status_with(secret) == 200
    assert coordinator.get(PAGE).text.count("Last used") == 1
    assert "There is a token called" in coordinator.post(PAGE, {"name": "nightly"}).text
    coordinator.post(PAGE, {"revoke": "nightly"})
    assert (status_with(secret), status_with(other)) == (401, 200)


def test_a_token_opens_no_page_and_nobody_else_revokes_it(coordinator, campaign):
    secret = make(coordinator)
    assert status_with(secret, PAGE) == 302
    signed_in(make_staff(campaign, "coordinator")).post(PAGE, {"revoke": "nightly"})
    assert status_with(secret) == 200


def test_a_token_has_the_rights_that_its_maker_has_now(coordinator):
    secret = make(coordinator)
    coordinator.user.roles.update(kind="reviewer")
    assert (status_with(secret), status_with(secret, f"{API}/transcripts")) == (404, 200)
    coordinator.post(PAGE, {"name": "more"})
    assert Token.objects.count() == 1
    coordinator.post(PAGE, {"revoke": "nightly"})
    assert status_with(secret) == 401


@pytest.mark.parametrize("how", ["password", "sign out"])
def test_a_token_ends_with_its_makers_other_sign_ins(coordinator, how):
    secret, user = make(coordinator), coordinator.user
    if how == "password":
        user.set_password("another long password")
        user.save()
    else:
        user.sign_out_everywhere()
    assert status_with(secret) == 401


def test_the_command_line_makes_the_first_coordinator_and_their_token(campaign, monkeypatch):
    monkeypatch.setattr("collector.cli.accounts.open_database", lambda: None)

    def run(*words):
        return CliRunner().invoke(main, ["accounts", *words])

    first = ("first-coordinator", "Lab@example.org", "--name", "Lab", "--password")
    assert "first-coordinator" in run("token", "lab@example.org").output
    assert "too short" in run(*first, "xq7").output
    assert run(*first, PASSWORD).exit_code == 0
    assert "already" in run(*first, PASSWORD).output
    assert User.objects.get().check_password(PASSWORD)
    assert status_with(run("token", "LAB@example.org").stdout.strip()) == 200
    assert "Revoke it" in run("token", "lab@example.org").output
    assert run("token", make_staff(campaign, "reviewer").email).exit_code == 1
