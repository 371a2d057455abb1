"""A large request waits on disk before anyone is asked who sent it. It must not fill that disk."""

import shutil
import tempfile

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

# Well above the room that a take needs, so that takes of the usual size never notice a flood.
KEPT_FREE_BYTES = 500 * 10**6


class NoRoom(Error):
    code, reason = 503, "Service Unavailable"


class Parser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        on_disk = self.body_bytes_received > self.adj.inbuf_overflow
        if on_disk and shutil.disk_usage(tempfile.gettempdir()).free < KEPT_FREE_BYTES:
            self.error = NoRoom("The server's temporary folder is nearly full. Try again later.")
            self.completed = True
        return consumed


class Channel(HTTPChannel):
    parser_class = Parser
