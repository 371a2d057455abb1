"""Runs the web server. `python -m collector.server.web FD` is one more process on the same port."""

import logging
import os
import resource
import socket
import subprocess
import sys
import threading
import time
from typing import TYPE_CHECKING, Any
from wsgiref.types import WSGIApplication

import click

if TYPE_CHECKING:
    from collector.server.loop import Loop

MAX_BODY_BYTES = 1024**3
# With no proxy to pool them, each phone's browser keeps up to six open.
CONNECTIONS = 2400
# A connection relayed from --lan takes three descriptors, and a shell allows as few as 256.
OPEN_FILES = 8192
log = logging.getLogger(__name__)


def bind(host: str, port: int, option: str = "--port") -> socket.socket:
    """Raise the limit on open files, and listen on a port. `option` names the flag that sets it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        message = f"Cannot listen on port {port}: {error.strerror}. Choose another with {option}."
        raise click.ClickException(message) from error


def build_server(
    application: WSGIApplication,
    listener: socket.socket,
    loop: "Loop",
    *,
    proxied: bool = False,
) -> Any:
    """Build a waitress server on a listening socket. It answers once its `loop` is run."""
    from waitress.server import create_server

    from collector.server.channel import Channel

    # Waitress reads a whole request before giving it a thread, so slow phones hold none.
    server = create_server(
        application,
        map=loop,
        sockets=[listener],
        threads=8,
        connection_limit=CONNECTIONS,
        recv_bytes=256 * 1024,
        max_request_body_size=MAX_BODY_BYTES,
        ident="Batao",
        **(_proxy_options() if proxied else {}),
    )
    server.channel_class = Channel
    return server


def serve(server: Any, loop: "Loop") -> None:
    """Answer requests until an interrupt, then let those under way finish."""
    try:
        loop.run()
    except (SystemExit, KeyboardInterrupt):
        server.task_dispatcher.shutdown()


def start_web_process(listener: socket.socket) -> None:
    """Start one more web process, and another whenever it dies. None outlives this process."""
    command = [sys.executable, "-P", "-m", __name__, str(descriptor := listener.fileno())]

    def keep_alive() -> None:
        while True:
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, process_group=0, pass_fds=[descriptor]
            ) as process:
                log.warning("A web process ended (exit %s); starting another.", process.wait())
            time.sleep(1)

    threading.Thread(target=keep_alive, daemon=True).start()


def _proxy_options() -> dict[str, Any]:
    """Return the options that make waitress believe a proxy about who is asking, and how.

    They apply only with a public address, when only the proxy can reach us.
    """
    from django.conf import settings

    if not settings.PUBLIC_URL:
        return {}
    return {
        "trusted_proxy": "*",
        "trusted_proxy_count": settings.PROXY_COUNT,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    from collector.server import loop
    from collector.wsgi import application

    own = loop.Loop()
    serve(build_server(application, socket.socket(fileno=int(sys.argv[1])), own, proxied=True), own)
