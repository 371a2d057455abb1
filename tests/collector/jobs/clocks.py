"""A wall clock that a test can put forward and back."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone


class Clock:
    def __init__(self, monkeypatch):
        self.ahead = timedelta()
        # Not `timezone.now` itself, which the defaults of model fields already hold.
        monkeypatch.setattr(timezone, "datetime", self)

    def set(self, **ahead):
        """Show the true time plus this much."""
        self.ahead = timedelta(**ahead)

    def now(self, tz=UTC):
        return datetime.now(tz) + self.ahead
