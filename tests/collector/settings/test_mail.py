import pytest
from django.core.exceptions import ImproperlyConfigured
from environ import Env

from collector.settings.mail import mail_settings


@pytest.mark.parametrize(
    "address",
    [
        "smtp+tls://me%40lab.org:p%40ss%2F%23+word@mail.example.org:587",
        "smtp+ssl://me:hush@mail.example.org:465",
        "smtps://me:@Mail.Example.org",
        "smtp://[::1]:25",
        "smtp://me:hush@mail.example.org:587?email_use_tls=True",
        "smtp+tls://mail.example.org/?EMAIL_USE_TLS=0&EMAIL_USE_SSL=1&other=2",
        "filemail:////var/sent%20mail",
        "consolemail://",
        "memorymail://",
        "dummymail://",
    ],
)
def test_a_mail_address_means_what_it_did_when_django_environ_read_it(address):
    before = Env.email_url_config(address)
    before.pop("OPTIONS", None)  # Not a setting that Django reads.
    assert mail_settings(address) == before


def test_a_wrong_mail_address_is_refused_without_being_repeated():
    with pytest.raises(ImproperlyConfigured, match="BATAO_EMAIL_URL") as refused:
        mail_settings("hush:hush@mail.example.org")
    assert "hush" not in str(refused.value)
