import pytest

from collector.core import environment


@pytest.mark.parametrize("name", ["BATAO_PROXY_COUNT", "BATAO_WHISPER_THREADS"])
@pytest.mark.parametrize("value", ["", " 2", "0", "-1", "two"])
def test_a_count_must_be_a_whole_number(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert list(environment.mistakes()) == [f"{name} must be a whole number above 0, such as 1."]


@pytest.mark.parametrize(("value", "read"), [("", 30), (" ", 30), (" 5 ", 5)])
def test_a_limit_may_be_blank_or_padded(monkeypatch, value, read):
    monkeypatch.setenv("BATAO_LEASE_SECONDS", value)
    assert environment.limit("BATAO_LEASE_SECONDS", 30) == read


def test_an_absurd_limit_is_refused(monkeypatch):
    monkeypatch.setenv("BATAO_LEASE_SECONDS", str(10**9))
    with pytest.raises(ValueError, match="BATAO_LEASE_SECONDS must be a whole number"):
        environment.limit("BATAO_LEASE_SECONDS", 30)


def test_a_password_is_blanked_encoded_or_not(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "redis://:hush%2Fhush@redis/0")
    assert environment.without_secrets("hush%2Fhush or hush/hush") == "*** or ***"
