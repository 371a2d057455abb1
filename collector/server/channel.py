"""Changes how waitress handles a connection, where its own way would fill a disk or spin."""

import shutil
import tempfile
from socket import socket
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from collector.server.loop import Loop

# Well above the room that a take needs, so that takes of the usual size never notice a flood.
KEPT_FREE_BYTES = 500 * 10**6
SMALL_ANSWER_BYTES = 64 * 1024


class NoRoom(Error):
    code, reason = 503, "Service Unavailable"


class Parser(HTTPRequestParser):
    """A request parser that refuses a large body when the temporary folder is nearly full.

    A large request waits on disk before anyone is asked who sent it.
    """

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        on_disk = self.body_bytes_received > self.adj.inbuf_overflow
        if on_disk and shutil.disk_usage(tempfile.gettempdir()).free < KEPT_FREE_BYTES:
            self.error = NoRoom("The server's temporary folder is nearly full. Try again later.")
            self.completed = True
        return consumed


class Channel(HTTPChannel):
    parser_class = Parser

    def __init__(self, server: Any, sock: socket, addr: Any, adj: Any, map: Loop) -> None:
        self.loop, self.descriptor = map, sock.fileno()
        super().__init__(server, sock, addr, adj, map)

    def service(self) -> None:
        self.loop.served.add(self)
        super().service()

    def writable(self) -> bool:
        # A request's thread sends its own answer, and wakes the loop when it is done. Until then
        # the loop would spin on this socket, holding the GIL that the thread needs to finish.
        if self.requests and self.total_outbufs_len < SMALL_ANSWER_BYTES and not self.will_close:
            return False
        return super().writable()
