from accounts.first_coordinator import setup_key
from accounts.models import User
from tests.support.factories import PASSWORD

FORM = {"name": "First", "email": "First@Example.org", "password": PASSWORD}


def test_the_link_works_once_and_its_account_can_sign_in(client, campaign):
    link = f"/setup/{setup_key()}/"
    assert "Trial" in client.post(link, FORM, follow=True).text
    assert client.post(link, FORM | {"email": "second@example.org"}).status_code == 404
    client.logout()
    client.post("/accounts/login/", {"login": "first@example.org", "password": PASSWORD})
    assert client.get("/console/").status_code == 200


def test_a_guessed_link_or_a_weak_password_creates_nobody(client, db):
    assert client.post("/setup/guess/", FORM).status_code == 404
    assert (
        "too common" in client.post(f"/setup/{setup_key()}/", FORM | {"password": "password"}).text
    )
    assert not User.objects.exists()


def test_pages_allow_only_our_own_scripts(client, campaign):
    assert client.get("/c/trial/")["Content-Security-Policy"].startswith("default-src 'self';")
