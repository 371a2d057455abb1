"""The recogniser `server`, against a mock of the OpenAI transcription API on loopback."""

import json
import threading
import traceback
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from qc.audio.samples import RATE, Clip
from qc.audio.wav import HEADER_BYTES, wav_bytes
from qc.speech import server
from qc.speech.transcription import check, is_ready, transcribe
from qc.weights import ModelUnavailable

KEY = "sk-very-secret"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = {
            part.get_param("name", header="content-disposition"): part
            for part in message_from_bytes(head + body, policy=policy.HTTP).iter_parts()
        }
        self.server.seen.append((self.path, self.headers, form))
        level = form["file"].get_payload(decode=True)[HEADER_BYTES]
        status, answer = self.server.answer(level)
        if status:
            answer = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", len(answer))
            self.end_headers()
            self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    mock = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    mock.seen, mock.answer = [], lambda level: (200, {"text": f" level\0{level}\n"})
    threading.Thread(target=mock.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("BATAO_TRANSCRIPTION_URL", f"http://127.0.0.1:{mock.server_port}/v1/")
    monkeypatch.setenv("BATAO_TRANSCRIPTION_MODEL", "lab-model")
    monkeypatch.setenv("BATAO_TRANSCRIPTION_KEY", KEY)
    yield mock
    mock.shutdown()
    mock.server_close()


def clip(level, speech=((1, 3),)):
    return Clip(np.full(12 * RATE, level, np.int16), speech)


def failure(mock):
    with pytest.raises(ModelUnavailable) as raised:
        transcribe([clip(1)], "server", "en")
    printed = "".join(traceback.format_exception(raised.value))
    assert not [secret for secret in (KEY, "127.0.0.1", str(mock.server_port)) if secret in printed]
    return str(raised.value)


def test_only_the_speech_is_sent_and_each_window_is_a_piece(mock):
    spoken, silent = transcribe([clip(7, [(1, 3), (9, 11)]), clip(0, [])], "server", "en-IN")
    assert spoken.pieces == [[0.5, 3.5, "level 7"], [8.5, 11.5, "level 7"]]
    assert (spoken.text, silent.text, len(mock.seen)) == ("level 7 level 7", "", 2)
    path, headers, form = mock.seen[0]
    assert (path, headers["Authorization"]) == ("/v1/audio/transcriptions", f"Bearer {KEY}")
    assert form["file"].get_filename() == "audio.wav"
    assert {name: part.get_payload(decode=True) for name, part in form.items()} == {
        "model": b"lab-model",
        "response_format": b"json",
        "language": b"en",
        "file": wav_bytes(np.full(3 * RATE, 7, np.int16)),
    }


def test_a_whole_address_no_key_a_long_code_and_a_verbose_answer(mock, monkeypatch):
    address = f"http://127.0.0.1:{mock.server_port}/v1/audio/transcriptions?api-version=1"
    monkeypatch.setenv("BATAO_TRANSCRIPTION_URL", address)
    monkeypatch.delenv("BATAO_TRANSCRIPTION_KEY")
    verbose = {"text": "नमस्ते", "language": "hindi", "duration": 3.0, "segments": []}
    mock.answer = lambda level: (200, verbose)
    assert transcribe([clip(1)], "server", "mai")[0].text == "नमस्ते"
    [(path, headers, form)] = mock.seen
    assert path == "/v1/audio/transcriptions?api-version=1"
    assert ("Authorization" in headers, "language" in form) == (False, False)


@pytest.mark.parametrize("status", [400, 413, 500])
def test_one_refused_clip_leaves_the_others_their_drafts(mock, status):
    mock.answer = lambda level: (status if level == 2 else 200, {"text": "words"})
    drafts = transcribe([clip(1), clip(2), clip(3)], "server", "en")
    assert [(d.text, d.fault) for d in drafts] == [("words", ""), ("", "refused"), ("words", "")]


def test_one_slip_of_the_server_costs_no_draft(mock):
    mock.answer = lambda level: (500 if len(mock.seen) == 1 else 200, {"text": "words"})
    assert transcribe([clip(1)], "server", "en")[0].text == "words"


@pytest.mark.parametrize(
    ("status", "answer", "cause"),
    [
        (401, {"error": {"message": f"Incorrect API key: {KEY}"}}, "BATAO_TRANSCRIPTION_KEY"),
        (400, {}, "knows the campaign's language"),
        (404, {}, "BATAO_TRANSCRIPTION_MODEL"),
        (429, {}, "busy"),
        (500, {}, "failing"),
        (503, {}, "failing"),
        (307, {}, "Redirects are not followed"),
        (200, b"<html>", "not JSON with a text"),
        (200, {"text": None}, "not JSON with a text"),
        (200, {"text": "a" * 2**20}, "over 1 MB"),
        (None, None, "cannot be reached"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failing_server_is_unavailable_and_stays_secret(mock, status, answer, cause):
    mock.answer = lambda level: (status, answer)
    assert cause in failure(mock)
    assert {path for path, _, _ in mock.seen} == {"/v1/audio/transcriptions"}


def test_a_silent_server_times_out(mock, monkeypatch):
    monkeypatch.setattr(server, "TIMEOUTS_S", (10, 0.05))
    over = threading.Event()
    mock.answer = lambda level: (over.wait(30) and None, None)
    assert "did not answer in time" in failure(mock)
    over.set()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", ""),
        ("URL", "127.0.0.1/v1"),
        ("URL", "http://127.0.0.1:port/v1"),
        ("KEY", f"{KEY}\nx"),
        ("KEY", f"“{KEY}”"),
    ],
)
def test_a_wrong_setting_is_named_before_anything_is_sent(mock, monkeypatch, name, value):
    check("server")
    assert is_ready("server")
    monkeypatch.setenv(f"BATAO_TRANSCRIPTION_{name}", value)
    assert not is_ready("server")
    assert f"BATAO_TRANSCRIPTION_{name}" in failure(mock)
    assert mock.seen == []
