import socket
import subprocess

import pytest
import requests

from tests.support.clips import speech
from tests.support.server import Phone, Server, until


def test_it_prints_its_addresses_and_ctrl_c_stops_everything(server):
    assert f"{server.url}/c/demo/" in server.log
    assert "Start recording" in requests.get(f"{server.url}/c/demo/").text
    assert requests.get(server.setup_link).status_code == 200
    assert "DEBUG" not in requests.get(f"{server.url}/nowhere").text
    assert (server.data / "secret-key").stat().st_mode & 0o077 == 0
    assert until(server.workers, "the worker")

    assert server.stop() == 0
    assert server.workers() == []
    assert "Traceback" not in server.log


def test_a_port_in_use_is_explained(server):
    second = subprocess.run(server.command, env=server.environment, capture_output=True, text=True)
    assert second.returncode == 1
    assert "Choose another with --port" in second.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [("BATAO_TIME_ZONE", "India"), ("BATAO_URL", "localhost"), ("BATAO_DATA_DIR", __file__)],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    server = Server(tmp_path, **{name: value})
    done = subprocess.run(server.command, env=server.environment, capture_output=True, text=True)
    assert done.stderr.startswith("Error: ")
    assert name in done.stderr


def test_slow_uploads_do_not_hold_up_anyone_else(server):
    head = b"PUT /api/v1/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\nslow"
    slow = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(40)]
    for connection in slow:
        connection.sendall(head)
    assert Phone(server).put(speech(1)).status_code == 201
    for connection in slow:
        connection.close()


@pytest.mark.long
def test_without_its_model_it_keeps_takes_and_checks_them_later(tmp_path, vad, demo_folder):
    offline = {
        "BATAO_MODELS_DIR": str(tmp_path / "none"),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": "",
    }
    with Server(tmp_path, **offline).starting_from(demo_folder) as server:
        phone = Phone(server)
        assert phone.put(speech(1)).status_code == 201
        waiting = "SELECT attempts FROM jobs_job WHERE error LIKE '%model%' AND state = 'waiting'"
        assert until(lambda: server.sql(waiting), "the outage") == [(0,)]
        server.stop()
        server.environment = Server(tmp_path).environment
        server.start()
        assert phone.settled()["credited_s"] > 5
