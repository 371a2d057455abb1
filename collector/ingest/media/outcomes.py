"""Why an item was not brought in. Each message is for the person who wrote the sheet."""


class PassedOver(Exception):
    state = "failed"


class Failed(PassedOver):
    """Trying again at once would not help."""


class Skipped(PassedOver):
    state = "skipped"


class Live(PassedOver):
    state = "live"


class Duplicate(PassedOver):
    state = "duplicate"


class Removed(PassedOver):
    state = "removed"


class Temporary(Exception):
    """It may well work in a few seconds."""


class SlowDown(Temporary):
    def __init__(self, retry_after_s: int | None = None) -> None:
        super().__init__("the site asks for fewer requests")
        self.retry_after_s = retry_after_s
