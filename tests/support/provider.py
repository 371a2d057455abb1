"""Stands in for Google and Facebook on loopback, and checks what each of them would check."""

import base64
import hashlib
import hmac
import html
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from collector.server.tls import certificate_for
from tests.support.needs import ROOT

CLIENT_ID, SECRET = "batao-client", "batao-secret"


class Provider:
    """`person` is whoever is at the provider's keyboard: an id, a name and perhaps an email."""

    def __init__(self, folder):
        self.person, self.codes, self.tokens = None, {}, {}
        self.key = certificate_for(["127.0.0.1"], folder).read_text()
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.provider = self
        self.url = f"http://127.0.0.1:{self.http.server_port}"

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()

    @property
    def environment(self):
        return {
            "DJANGO_SETTINGS_MODULE": "tests.collector.recorder.sign_in.stand_in_settings",
            "PYTHONPATH": str(ROOT),
            "STAND_IN_URL": self.url,
            "BATAO_GOOGLE_CLIENT_ID": CLIENT_ID,
            "BATAO_GOOGLE_CLIENT_SECRET": SECRET,
            "BATAO_FACEBOOK_CLIENT_ID": CLIENT_ID,
            "BATAO_FACEBOOK_CLIENT_SECRET": SECRET,
        }

    def id_token(self, person, audience=CLIENT_ID):
        claims = {"iss": self.url, "aud": audience, "exp": time.time() + 600, "sub": person["id"]}
        claims["given_name"] = person["name"]
        if "email" in person:
            claims |= {"email": person["email"], "email_verified": True}
        key = self.key[self.key.index("-----BEGIN PRIVATE") :]
        return jwt.encode(claims, key, "ES256", headers={"kid": "only"})

    def access_token(self, person):
        self.tokens[token := secrets.token_hex(8)] = person
        return token

    def authorize(self, asked):
        assert (asked["client_id"], asked["response_type"]) == (CLIENT_ID, "code")
        self.codes[code := secrets.token_hex(8)] = (asked, self.person)
        outcomes = {"Allow": {"code": code}, "Cancel": {"error": "access_denied"}}
        links = {
            label: f"{asked['redirect_uri']}?{urlencode(outcome | {'state': asked['state']})}"
            for label, outcome in outcomes.items()
        }
        return " ".join(f'<a href="{html.escape(to)}">{label}</a>' for label, to in links.items())

    def exchange(self, sent):
        assert (sent["client_id"], sent["client_secret"]) == (CLIENT_ID, SECRET)
        if sent["grant_type"] == "client_credentials":
            return {"access_token": "for-the-app"}
        asked, person = self.codes.pop(sent["code"])
        assert sent["redirect_uri"] == asked["redirect_uri"]
        if "/google/" not in asked["redirect_uri"]:
            return {"access_token": self.access_token(person)}
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest())
        assert proof.decode().rstrip("=") == asked["code_challenge"]
        return {"access_token": self.access_token(person), "id_token": self.id_token(person)}

    def me(self, sent):
        proof = hmac.new(SECRET.encode(), sent["access_token"].encode(), "sha256").hexdigest()
        assert sent["appsecret_proof"] == proof
        return self.tokens[sent["access_token"]]

    def debug_token(self, sent):
        return {"data": {"is_valid": sent["input_token"] in self.tokens, "app_id": CLIENT_ID}}

    def certs(self, _sent):
        return {"only": self.key[: self.key.index("-----BEGIN PRIVATE")]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        name = address.path.rpartition("/")[2].replace("access_token", "exchange")
        try:
            answer = getattr(self.server.provider, name)(dict(parse_qsl(body or address.query)))
        except (AssertionError, AttributeError, KeyError):
            return self.send_error(400)
        is_page = isinstance(answer, str)
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.end_headers()
        self.wfile.write((answer if is_page else json.dumps(answer)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        """Keeps the test's output clean."""
