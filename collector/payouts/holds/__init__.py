"""Holds back pay that is owed but not yet safe to send, each time for a stated reason."""

from collector.payouts.holds.finders import in_short_teams, sharers
from collector.payouts.holds.overruling import allow, waive_deep_checks
from collector.payouts.holds.reasons import (
    DEEP,
    FAILED,
    MISSING,
    REASONS,
    SHARED,
    SPEECH,
    UNCHECKED,
    UNHEARD,
    VOICE,
    Reason,
)
from collector.payouts.holds.waiting import Waiting

__all__ = [
    "DEEP",
    "FAILED",
    "MISSING",
    "REASONS",
    "SHARED",
    "SPEECH",
    "UNCHECKED",
    "UNHEARD",
    "VOICE",
    "Reason",
    "Waiting",
    "allow",
    "in_short_teams",
    "sharers",
    "waive_deep_checks",
]
