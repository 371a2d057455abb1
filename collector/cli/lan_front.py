"""Speaks TLS to phones and relays their bytes, unread, to a waitress listener on loopback."""

import asyncio
import socket
import ssl
import threading
from asyncio import StreamReader, StreamWriter
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

BLOCK_BYTES = 64 * 1024


class TlsFront:
    def __init__(self, certificate: Path) -> None:
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(certificate)
        # A phone's address, by the port that relays it. No header carries it, so none can forge
        # it. An entry outlives its connection, as a request can; the port's next use replaces it.
        self.phones: dict[int, str] = {}

    def behind(self, application: WSGIApplication) -> WSGIApplication:
        """The application, told who is really asking, with its cookies kept to HTTPS."""

        def relayed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
                secured = [(n, f"{v}; Secure" if n == "Set-Cookie" else v) for n, v in headers]
                return start_response(status, secured, exc_info)

            phone = self.phones.get(int(environ["REMOTE_PORT"]), environ["REMOTE_ADDR"])
            environ.update({"REMOTE_ADDR": phone, "REMOTE_HOST": phone, "wsgi.url_scheme": "https"})
            return application(environ, start)

        return relayed

    def start(self, listener: socket.socket, inner_port: int) -> None:
        """Relays for as long as the process lives."""
        serving = self._serve(listener, inner_port)
        threading.Thread(target=asyncio.run, args=[serving], name="tls-front", daemon=True).start()

    async def _serve(self, listener: socket.socket, inner_port: int) -> None:
        async def relay(from_phone: StreamReader, to_phone: StreamWriter) -> None:
            phone = to_phone.get_extra_info("peername")
            with closing(to_phone), suppress(OSError):
                from_inner, to_inner = await asyncio.open_connection("127.0.0.1", inner_port)
                self.phones[to_inner.get_extra_info("sockname")[1]] = phone[0]
                await asyncio.gather(_copy(from_phone, to_inner), _copy(from_inner, to_phone))

        server = await asyncio.start_server(relay, sock=listener, ssl=self.tls, backlog=1024)
        await server.serve_forever()


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while block := await source.read(BLOCK_BYTES):
            sink.write(block)
            await sink.drain()
