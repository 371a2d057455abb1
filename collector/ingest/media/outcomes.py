"""Defines why an item was not brought in. Each message is for whoever wrote the sheet."""


class NotAdded(Exception):
    """An outcome that ends an item's fetch. `state` is the state that the item gets."""

    state = "failed"


class Failed(NotAdded):
    """A failure that trying again at once would not mend."""


class Skipped(NotAdded):
    state = "skipped"


class Live(NotAdded):
    state = "live"


class Duplicate(NotAdded):
    state = "duplicate"


class Removed(NotAdded):
    state = "removed"


class Listed(NotAdded):
    """A list that is empty, or too long to take whole."""

    state = "listed"


class TemporaryFailure(Exception):
    """A failure that may well pass in a few seconds."""


class SlowDown(TemporaryFailure):
    """A site's request for fewer requests, with the wait that it asked for, if any."""

    def __init__(self, retry_after_s: int | None = None) -> None:
        super().__init__("the site asks for fewer requests")
        self.retry_after_s = retry_after_s
