"""Waits on the web server's sockets, at a cost that does not grow with the idle connections.

Waitress's own loop asks every connection what it waits for, several times for each request. With a
thousand phones connected, that costs more than answering them.
"""

import selectors
import time
from contextlib import suppress
from typing import Any

from waitress import wasyncore

# Waitress marks a connection that has been idle too long without telling anyone.
ASK_ALL_EVERY_S = 5


class Loop(dict[int, Any]):
    """Waitress's map of listeners and connections, by descriptor. It notes which have changed."""

    def __init__(self) -> None:
        super().__init__()
        self.selector = selectors.DefaultSelector()
        self.changed: set[int] = set()
        # Those that a thread is answering. It wakes the loop, but does not say for which.
        self.served: set[Any] = set()

    def __setitem__(self, descriptor: int, dispatcher: Any) -> None:
        super().__setitem__(descriptor, dispatcher)
        self.changed.add(descriptor)

    def __delitem__(self, descriptor: int) -> None:
        super().__delitem__(descriptor)
        self.changed.add(descriptor)

    def run(self) -> None:
        """Serve until an interrupt, or until every socket is closed."""
        listeners, asked_all_at = list(self), time.monotonic()
        with self.selector:
            while self:
                self.changed.update(listeners)
                if time.monotonic() - asked_all_at > ASK_ALL_EVERY_S:
                    self.changed.update(list(self))
                    asked_all_at = time.monotonic()
                self._turn()

    def _turn(self) -> None:
        for channel in list(self.served):
            if not channel.requests:
                self.served.discard(channel)
            self.changed.add(channel.descriptor)
        while self.changed:
            self._watch(self.changed.pop())
        for key, events in self.selector.select(timeout=1):
            self.changed.add(key.fd)
            if events & selectors.EVENT_READ and self.get(key.fd) is key.data:
                wasyncore.read(key.data)
            if events & selectors.EVENT_WRITE and self.get(key.fd) is key.data:
                wasyncore.write(key.data)

    def _watch(self, descriptor: int) -> None:
        """Wait for what this descriptor's socket now wants, if it is still open."""
        dispatcher, events = self.get(descriptor), 0
        if dispatcher is not None:
            events |= selectors.EVENT_READ if dispatcher.readable() else 0
            events |= selectors.EVENT_WRITE if dispatcher.writable() else 0
        if key := self.selector.get_map().get(descriptor):
            if key.data is dispatcher and key.events == events:
                return
            self.selector.unregister(descriptor)
        if events:
            with suppress(OSError):  # A request's thread has just closed it.
                self.selector.register(descriptor, events, dispatcher)
