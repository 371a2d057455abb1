import socket
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from collector.server import loop, web
from collector.server.channel import Channel
from tests.support.server import until

LARGE = 40 * 2**20  # More than waitress holds before it makes a request's thread wait.


def application(environ, start_response):
    size = int(environ["PATH_INFO"][1:])
    start_response("200 OK", [("Content-Length", str(size))])
    return (bytes(min(2**20, size - sent)) for sent in range(0, size, 2**20))


@pytest.fixture
def server(monkeypatch):
    """It never asks all its connections, so a change that it misses makes a test time out."""
    monkeypatch.setattr(loop, "ASK_ALL_EVERY_S", 10**6)
    sockets = loop.Loop()
    server = web.build_server(application, socket.create_server(("127.0.0.1", 0)), sockets)
    running = threading.Thread(target=sockets.run, daemon=True)
    running.start()
    yield server
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: [each.close() for each in list(sockets.values())])
    running.join(60)


def connect(server):
    return closing(HTTPConnection("127.0.0.1", int(server.effective_port), timeout=60))


def fetch(connection, size, **headers):
    connection.request("GET", f"/{size}", headers=headers)
    return len(connection.getresponse().read())


def test_an_idle_connection_costs_others_nothing_and_still_answers(server, monkeypatch):
    asked, readable = set(), Channel.readable
    with ExitStack() as opened:
        busy, *idle = (opened.enter_context(connect(server)) for _ in range(20))
        assert [fetch(each, 5) for each in idle] == [5] * 19
        until(lambda: not any(it.requests for it in server.active_channels.values()), "the threads")
        fetch(busy, 5), fetch(busy, 5)
        monkeypatch.setattr(Channel, "readable", lambda it: asked.add(it.addr) or readable(it))
        assert [fetch(busy, 5) for _ in range(3)] == [5] * 3
        assert asked == {busy.sock.getsockname()}
        assert [fetch(each, 7) for each in idle] == [7] * 19


def test_large_answers_and_connections_that_come_and_go(server):
    for size in (1, LARGE, 2, 3):
        with connect(server) as connection:
            assert fetch(connection, size) == size
            assert fetch(connection, 9, Connection="close") == 9


def test_a_connection_that_stays_idle_is_closed(server, monkeypatch):
    with connect(server) as connection:
        fetch(connection, 1)
        monkeypatch.setattr(loop, "ASK_ALL_EVERY_S", 0)
        server.adj.channel_timeout = server.adj.cleanup_interval = server.next_channel_cleanup = 0
        server.pull_trigger()
        assert connection.sock.recv(1) == b""
