"""Every connection here goes to 127.0.0.1; the phones' address is only ever a Host header."""

import re
import socket
import ssl
from datetime import timedelta

import pytest
import requests
from cryptography import x509
from requests.adapters import HTTPAdapter

from collector.server import tls
from collector.server.lan import rank_addresses
from collector.server.tls import TlsFront, certificate_for
from tests.support.clips import speech
from tests.support.factories import PASSWORD
from tests.support.server import Phone, Server, free_port

ADDRESS, PUBLIC = "192.0.2.10", "speech.example.org"


class AsAddress(HTTPAdapter):
    def init_poolmanager(self, *args, **options):
        super().init_poolmanager(*args, server_hostname=ADDRESS, **options)


@pytest.fixture(scope="module")
def lan(tmp_path_factory, vad, demo_folder):
    port = free_port()
    options = ["--lan", "--lan-address", ADDRESS, "--lan-port", str(port)]
    unstarted = Server(tmp_path_factory.mktemp("lan"), *options, BATAO_URL=f"http://{PUBLIC}")
    with unstarted.starting_from(demo_folder) as server:
        server.lan_port, server.tls_url = port, f"https://127.0.0.1:{port}"
        yield server
    assert server.process.returncode == 0
    assert server.log.count("Traceback") == server.log.count("ERROR django.security.DisallowedHost")


@pytest.fixture
def https(lan):
    with requests.Session() as session:
        session.trust_env, session.verify = False, str(lan.data / "lan-certificate.pem")
        session.mount("https://", AsAddress())
        session.headers["Host"] = f"{ADDRESS}:{lan.lan_port}"
        yield session


def sign_up(session, url, origin, email):
    page = session.get(f"{url}/accounts/signup/")
    key = re.search('csrfmiddlewaretoken" value="(.*?)"', page.text).group(1)
    form = {"csrfmiddlewaretoken": key, "email": email, "password1": PASSWORD}
    return session.post(page.url, form, headers={"Origin": origin}, allow_redirects=False)


def guessers(lan):
    return len(lan.sql("SELECT key FROM limits_usage WHERE key LIKE 'wrong-codes:%'"))


def test_it_prints_a_qr_code_and_what_needs_a_trusted_certificate(lan):
    assert f"https://{ADDRESS}:{lan.lan_port}/c/demo/" in lan.log
    assert "█" * 29 in lan.log
    assert "offline need a trusted certificate" in lan.log


def test_forms_and_cookies_work_at_both_addresses(lan, https):
    https.headers["X-Forwarded-Proto"] = "http"
    secure = sign_up(https, lan.tls_url, f"https://{https.headers['Host']}", "a@example.org")
    plain = sign_up(requests.Session(), lan.url, lan.url, "b@example.org")
    assert (secure.status_code, plain.status_code) == (302, 302)
    assert {cookie.secure for cookie in secure.cookies} == {True}
    assert {cookie.secure for cookie in plain.cookies} == {False}
    assert https.get(lan.tls_url, headers={"Host": "other.example"}).status_code == 400


def test_only_a_proxy_can_say_who_is_asking(lan, https):
    def guess(session, url, client):
        forwarded = {"X-Forwarded-For": client}
        answer = session.post(f"{url}/api/v1/recover", json={"code": "X"}, headers=forwarded)
        assert answer.status_code == 400

    for client in ("198.51.100.1", "198.51.100.2"):
        guess(https, lan.tls_url, client)
    assert guessers(lan) == 1
    for hops in ("198.51.100.1", "198.51.100.2", "198.51.100.3, 198.51.100.2"):
        guess(requests, lan.url, hops)
    assert guessers(lan) == 3


def test_a_proxy_says_that_the_client_used_https(lan):
    proxied = requests.Session()
    proxied.headers["X-Forwarded-Proto"] = "https"
    origin = lan.url.replace("http:", "https:")
    assert sign_up(proxied, lan.url, origin, "c@example.org").status_code == 302


def test_stalled_and_mistaken_phones_hold_up_nobody(lan, https):
    trust = ssl.create_default_context(cafile=https.verify)
    stalled = [socket.create_connection(("127.0.0.1", lan.lan_port)) for _ in range(30)]
    stalled[0].sendall(b"GET / HTTP/1.1\r\n\r\n")
    stalled[10:] = [trust.wrap_socket(one, server_hostname=ADDRESS) for one in stalled[10:]]
    for one in stalled[10:]:
        one.sendall(b"PUT /api/v1/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\nslow")

    phone = Phone(lan)
    https.headers["Authorization"] = phone.http.headers["Authorization"]
    phone.http, phone.url = https, phone.url.replace(lan.url, lan.tls_url)
    assert phone.put(speech(1)).status_code == 201
    for one in stalled:
        one.close()


def test_the_application_hears_the_address_that_the_front_saw(tmp_path):
    front, heard = TlsFront(certificate_for([ADDRESS], tmp_path)), []
    front.phones[4000] = "192.0.2.77"
    application = front.wrap(lambda environ, _start: heard.append(environ) or [])
    application({"REMOTE_ADDR": "127.0.0.1", "REMOTE_PORT": "4000"}, print)
    assert (heard[0]["REMOTE_ADDR"], heard[0]["wsgi.url_scheme"]) == ("192.0.2.77", "https")


def test_the_front_notes_each_phone_under_the_port_that_relays_it(tmp_path):
    certificate = certificate_for([ADDRESS], tmp_path)
    front, trust = TlsFront(certificate), ssl.create_default_context(cafile=certificate)
    outer = socket.create_server(("127.0.0.1", 0))
    with socket.create_server(("127.0.0.1", 0)) as inner:
        front.start(outer, inner.getsockname()[1])
        plain = socket.create_connection(outer.getsockname())
        with trust.wrap_socket(plain, server_hostname=ADDRESS) as phone:
            phone.sendall(b"hello")
            relayed, (_, port) = inner.accept()
            assert (relayed.recv(5), front.phones) == (b"hello", {port: "127.0.0.1"})
            relayed.close()
            assert phone.recv(1) == b""


def test_the_certificate_is_kept_until_the_address_changes_or_it_ages(tmp_path, monkeypatch):
    def issued(*addresses):
        path = certificate_for(list(addresses), tmp_path)
        assert path.stat().st_mode & 0o077 == 0
        return x509.load_pem_x509_certificate(path.read_bytes())

    first = issued(ADDRESS, "10.0.0.2")
    assert first.not_valid_after_utc - first.not_valid_before_utc < timedelta(days=398)
    assert issued(ADDRESS) == first
    moved = issued("10.0.0.3")
    assert moved != first
    monkeypatch.setattr(tls, "RENEW_WITHIN", tls.LIFETIME)
    assert issued("10.0.0.3") != moved


def test_the_rooms_network_comes_first():
    interfaces = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.3.4"}
    interfaces["wlan0"] = "192.168.1.20"
    assert rank_addresses(interfaces.items()) == ["192.168.1.20", "172.17.0.1"]
