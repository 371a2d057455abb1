from rest_framework.test import APIClient

from collector.core.limits import rates
from tests.support.factories import make_staff

SESSION, TOKENS = "/api/v1/session", "/api/v1/tokens"


def test_signing_out_ends_the_token_and_the_cookie_but_no_other_phone(app):
    other_phone = app.client.post(TOKENS).json()["token"]
    assert app.client.post(SESSION).status_code == 204

    assert app.client.delete(SESSION).status_code == 204

    assert app.client.get(f"{app.url}/progress").status_code == 401
    app.client.credentials()
    assert app.client.get(f"{app.url}/progress").status_code == 401
    app.client.credentials(HTTP_AUTHORIZATION=f"Bearer {other_phone}")
    assert app.get("progress")["recordings"] == 0


def test_a_dead_token_does_not_keep_the_cookie_signed_in(campaign):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(make_staff(campaign, "coordinator"))
    assert browser.delete(SESSION, HTTP_AUTHORIZATION="Bearer gone").status_code == 204
    assert browser.get("/console/").status_code == 302
    assert browser.delete(SESSION).status_code == 204
    assert browser.post(SESSION).status_code == 401


def test_tokens_run_out(app):
    rates.TOKENS.record(str(app.speaker.user_id), rates.TOKENS.amount - 1)
    assert [app.client.post(TOKENS).status_code for _ in range(2)] == [201, 429]
